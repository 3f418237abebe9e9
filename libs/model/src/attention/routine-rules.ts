import { DAY_MS, formatInstant, SECOND_MS } from '../time.js';
import type { AttentionFacts, WatchedRoutine } from './facts.js';
import { type Alert, amount, forEach, hourOf, type Listing, type Rule } from './rule.js';
import type { RunFailure } from './run-health.js';
import { routines } from './subjects.js';

/** A failure keeps its alert open for this long even if a success follows at once, so that the alert is sent. */
const MIN_ALERT_MS = 10 * SECOND_MS;

/** A retry may come this much later than its delay says. */
const MOST_JITTER = 1.2;

/**
 * Without a retry schedule, a `pull` run is `retrying` only because its worker stopped or vanished. No attempt has
 * failed then: the run is waiting for the next worker.
 */
function retriesAreFailures({ target }: WatchedRoutine): boolean {
  return target.type !== 'pull' || Boolean(target.retry_delays_s?.length);
}

/** How many of a routine's `retrying` runs wait only for a worker. */
function freeAmong(
  retrying: number,
  routine: WatchedRoutine,
  { health, nowMs, unclaimedAfterMs }: AttentionFacts,
): number {
  const { target, routine_id } = routine;
  if (!retriesAreFailures(routine)) return retrying;
  if (target.type !== 'pull') return 0;
  const { changedAtMs = nowMs, givenBack = [] } = health[routine_id] ?? {};
  const allDueAtMs = changedAtMs + Math.max(...target.retry_delays_s!) * SECOND_MS * MOST_JITTER;
  return nowMs > allDueAtMs + unclaimedAfterMs ? retrying : Math.min(givenBack.length, retrying);
}

/** `waiting` runs are free to go, and `retrying` ones wait after a failed attempt. */
function countsOf(
  routine: WatchedRoutine,
  facts: AttentionFacts,
): Record<'waiting' | 'running' | 'retrying' | 'failed', number> {
  const { queued = 0, running = 0, retrying = 0, failed = 0 } = facts.runs[routine.routine_id] ?? {};
  const free = freeAmong(retrying, routine, facts);
  return { waiting: queued + free, running, retrying: retrying - free, failed };
}

function lastAttemptSucceeded({ routine_id }: WatchedRoutine, { health }: AttentionFacts): boolean {
  return health[routine_id]?.failuresInARow === 0;
}

/** The routine's latest failure, until a run succeeds or no run is left to fail. */
function currentFailure(routine: WatchedRoutine, facts: AttentionFacts): RunFailure | undefined {
  const failure = facts.health[routine.routine_id]?.failure;
  if (!failure || (failure.run_status === 'retrying' && !retriesAreFailures(routine))) return undefined;
  const ageMs = facts.nowMs - failure.atMs;
  const { running, retrying } = countsOf(routine, facts);
  const lasts = running + retrying > 0 || (failure.run_status === 'failed' && ageMs < DAY_MS);
  return ageMs < MIN_ALERT_MS || (lasts && !failure.recovered) ? failure : undefined;
}

function failureAlert({ run_id, run_status, attempts, atMs }: RunFailure): Alert {
  const fate = run_status === 'failed' ? 'has failed for good' : 'will be tried again';
  const text = `its target is failing, and run ${run_id} ${fate}. The run's attempts give the cause.`;
  return { window: hourOf(atMs), text, data: { run_id, run_status, attempts } };
}

function retryListing({ routine_id }: WatchedRoutine, severity: Listing['severity'], detail: string): Listing {
  const command = `receipts --routine ${routine_id} --status retrying`;
  return { severity, detail, advice: "Look at a run's attempts for the cause.", command };
}

function receiptsPage(run_status: string): Rule['page'] {
  return ({ routine_id }) => ({ to: '/receipts', params: { routine_id, run_status } });
}

export const targetFailing: Rule = {
  find: forEach(routines, (routine, facts) => {
    const failure = currentFailure(routine, facts);
    const alerts = failure && [failureAlert(failure)];
    const { retrying } = countsOf(routine, facts);
    if (retrying === 0 || lastAttemptSucceeded(routine, facts)) return alerts && { alerts };
    const detail = `Attempts are failing, with ${amount(retrying, 'run')} to be tried again.`;
    return { listing: retryListing(routine, 'problem', detail), alerts };
  }),
  page: receiptsPage('retrying'),
};

export const runsRetrying: Rule = {
  find: forEach(routines, (routine, facts) => {
    const { retrying } = countsOf(routine, facts);
    if (retrying === 0 || !lastAttemptSucceeded(routine, facts)) return undefined;
    const detail = `The latest attempt succeeded, with ${amount(retrying, 'run')} still to be tried again.`;
    return { listing: retryListing(routine, 'warning', detail) };
  }),
  page: receiptsPage('retrying'),
};

export const runsFailed: Rule = {
  find: forEach(routines, (routine, facts) => {
    const { failed } = countsOf(routine, facts);
    if (failed === 0) return undefined;
    const detail = `${amount(failed, 'run')} of the last day failed for good.`;
    const command = `runs retry --routine ${routine.routine_id} --status failed`;
    return { listing: { severity: 'problem', detail, advice: 'Mend the target, then retry.', command } };
  }),
  page: receiptsPage('failed'),
};

export const runsUnclaimed: Rule = {
  find: forEach(routines, (routine, facts) => {
    const { routine_id, target, active, hold, concurrency, order_by } = routine;
    const { waiting, running, retrying } = countsOf(routine, facts);
    if (target.type !== 'pull' || !active || hold || waiting === 0 || running > 0) return undefined;
    // In an ordered routine, a run that waits for its retry blocks later ones, and no worker is to blame.
    if (retrying > 0 && (concurrency === 1 || order_by)) return undefined;
    const waitS = Math.max(routine.delay_s ?? 0, routine.debounce?.wait_s ?? 0);
    const dueMs = (facts.runs[routine_id]?.oldestWaitingMs ?? 0) + waitS * SECOND_MS;
    const sinceMs = Math.max(dueMs, facts.health[routine_id]?.changedAtMs ?? 0);
    if (facts.nowMs - sinceMs < facts.unclaimedAfterMs) return undefined;
    const since = formatInstant(sinceMs);
    const detail = `No worker is taking its runs, with ${amount(waiting, 'run')} waiting.`;
    const text = `runs are waiting, and no worker has taken one since ${since}.`;
    return {
      listing: { severity: 'problem', detail, advice: `Start one: hookwell work --routine ${routine_id} -- COMMAND` },
      alerts: [{ window: hourOf(facts.nowMs), text, data: { since } }],
    };
  }),
};

export const runsHeld: Rule = {
  find: forEach(routines, (routine, facts) => {
    const { waiting } = countsOf(routine, facts);
    if (waiting === 0 || (routine.active && !routine.hold)) return undefined;
    const [state, advice, verb] = routine.hold
      ? ['on hold', 'End the hold to send them.', 'release']
      : ['paused', 'Resume it to send them.', 'resume'];
    const detail = `The routine is ${state}, with ${amount(waiting, 'run')} waiting.`;
    return { listing: { severity: 'warning', detail, advice, command: `routines ${verb} ${routine.routine_id}` } };
  }),
};

export const proposalWaiting: Rule = {
  find: forEach(routines, ({ proposal, routine_id }) => {
    if (!proposal) return undefined;
    const detail = "An agent's proposal is waiting for a person.";
    const command = `routines show ${routine_id}`;
    return { listing: { severity: 'warning', detail, advice: 'Accept or reject it.', command } };
  }),
};
