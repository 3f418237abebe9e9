/** Dispatch answers `{workspace_id}` with a `CatchUpFact` for each source whose last catch-up stopped early. */
export const CATCH_UP_PROBLEMS = 'hookwell.catch-up.problems';

/** A gateway answers with the milliseconds for which vendors have been able to reach it, as far as it knows. */
export const GATEWAY_UPTIME = 'hookwell.gateway.uptime';
