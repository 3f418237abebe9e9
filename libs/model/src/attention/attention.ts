import { catchUpFailing } from './catch-up-rule.js';
import { diskLow } from './disk-rule.js';
import type { AttentionFacts, WatchedWorkspace } from './facts.js';
import { gatewayDown } from './gateway-rule.js';
import { proposalWaiting, runsFailed, runsHeld, runsRetrying, runsUnclaimed, targetFailing } from './routine-rules.js';
import type { Listing, Rule, Subject, Verdict } from './rule.js';
import { deliveriesHeld, keyExpired, keyExpiring, requestsRefused, setupUnfinished } from './source-rules.js';
import { subscriberBehind } from './subscriber-rule.js';

export type ConcernKind =
  | 'gateway_down'
  | 'disk_low'
  | 'setup_unfinished'
  | 'key_expired'
  | 'key_expiring'
  | 'deliveries_held'
  | 'catch_up_failing'
  | 'target_failing'
  | 'runs_failed'
  | 'runs_retrying'
  | 'runs_unclaimed'
  | 'runs_held'
  | 'subscriber_behind'
  | 'requests_refused'
  | 'proposal_waiting';

/** The one rule set behind the overview, `status`, `doctor` and the alerts. Within a severity, lists keep this order. */
const RULES: Record<ConcernKind, Rule> = {
  gateway_down: gatewayDown,
  disk_low: diskLow,
  setup_unfinished: setupUnfinished,
  key_expired: keyExpired,
  key_expiring: keyExpiring,
  deliveries_held: deliveriesHeld,
  catch_up_failing: catchUpFailing,
  target_failing: targetFailing,
  runs_failed: runsFailed,
  runs_retrying: runsRetrying,
  runs_unclaimed: runsUnclaimed,
  runs_held: runsHeld,
  subscriber_behind: subscriberBehind,
  requests_refused: requestsRefused,
  proposal_waiting: proposalWaiting,
};

/** Something that a person should look at. */
export interface Concern extends Subject, Listing {
  kind: ConcernKind;
}

export interface Finding extends Verdict {
  kind: ConcernKind;
  about: Subject;
}

/** At most one for each kind and subject. */
export function findingsOf(workspace: WatchedWorkspace, facts: AttentionFacts): Finding[] {
  return (Object.keys(RULES) as ConcernKind[]).flatMap((kind) =>
    RULES[kind]
      .find(workspace, facts)
      .map((verdict) => ({ ...verdict, kind }))
      .sort((a, b) => (a.about.subject < b.about.subject ? -1 : 1)),
  );
}

/** Problems come before warnings. */
export function concernsOf(workspace: WatchedWorkspace, facts: AttentionFacts): Concern[] {
  return findingsOf(workspace, facts)
    .flatMap(({ kind, about, listing }) => (listing ? [{ kind, ...listing, ...about }] : []))
    .sort((a, b) => a.severity.localeCompare(b.severity));
}

/** The console's page where it can be put right. */
export function pageOf(concern: Concern): ReturnType<NonNullable<Rule['page']>> {
  const { kind, connection_id, routine_id } = concern;
  return RULES[kind].page?.(concern) ?? { to: routine_id ? `/routines/${routine_id}` : `/sources/${connection_id}` };
}
