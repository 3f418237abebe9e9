import type { Concern, HeldCount, RefusalSample } from '#libs/api';
import { KEY_WARNING_MS } from '#libs/api/documents';
import {
  type RoutineEntity,
  sortedBy,
  type SubscriptionEntity,
  subscriptionKey,
  type WorkspaceConfiguration,
} from '#libs/config';
import { HOUR_MS } from '#libs/model';
import { MAX_COUNTED, type RunCount, type Signs } from './signs.js';

type Finding = Pick<Concern, 'kind' | 'severity' | 'detail' | 'advice'>;

function amount(count: number, noun: string): string {
  return `${count >= MAX_COUNTED ? `${MAX_COUNTED} or more` : count} ${noun}${count === 1 ? '' : 's'}`;
}

function* keyFindings({ current_key }: SubscriptionEntity, nowMs: number): Generator<Finding> {
  const leftMs = current_key.not_after_ms - nowMs;
  if (leftMs <= 0) {
    const advice = 'Rotate the key, then release the deliveries that were held.';
    yield { kind: 'key_expired', severity: 'problem', detail: 'The key has expired, so senders get 503.', advice };
  } else if (leftMs <= KEY_WARNING_MS) {
    const hours = Math.ceil(leftMs / HOUR_MS);
    const detail = `The key expires in ${hours > 48 ? amount(Math.round(hours / 24), 'day') : amount(hours, 'hour')}.`;
    yield { kind: 'key_expiring', severity: 'warning', detail, advice: 'Rotate it before then.' };
  }
}

function* heldFindings(held: HeldCount | undefined): Generator<Finding> {
  if (!held) return;
  const detail = `${amount(held.count, 'event')} came under an expired key, and started nothing yet.`;
  yield { kind: 'deliveries_held', severity: 'problem', detail, advice: 'Release or discard what is held.' };
}

function* refusalFindings(latest: RefusalSample | undefined): Generator<Finding> {
  if (!latest) return;
  const detail = `Refused in the last hour: ${latest.detail}.`;
  yield { kind: 'requests_refused', severity: 'warning', detail, advice: 'See the refusals.' };
}

function* runFindings(routine: RoutineEntity, runs: readonly RunCount[]): Generator<Finding> {
  const count = (status: RunCount['run_status']): number =>
    runs.find((each) => each.routine_id === routine.routine_id && each.run_status === status)?.count ?? 0;
  const [queued, retrying, failed] = [count('queued'), count('retrying'), count('failed')];
  if (retrying > 0) {
    const detail = `Attempts are failing, with ${amount(retrying, 'run')} to be tried again.`;
    yield { kind: 'target_failing', severity: 'problem', detail, advice: "Look at a run's attempts for the cause." };
  }
  if (failed > 0) {
    const detail = `${amount(failed, 'run')} of the last day failed for good.`;
    yield { kind: 'runs_failed', severity: 'problem', detail, advice: 'Mend the target, then retry.' };
  }
  if (queued === 0) return;
  if (routine.hold) {
    const detail = `The routine is on hold, with ${amount(queued, 'run')} waiting.`;
    yield { kind: 'runs_held', severity: 'warning', detail, advice: 'End the hold to send them.' };
  } else if (routine.target.type === 'pull' && count('running') === 0) {
    const detail = `No worker is taking its runs, with ${amount(queued, 'run')} waiting.`;
    const advice = `Start one: hookwell work --routine ${routine.routine_id} -- COMMAND`;
    yield { kind: 'runs_unclaimed', severity: 'problem', detail, advice };
  }
}

function* proposalFindings({ proposal }: RoutineEntity): Generator<Finding> {
  if (!proposal) return;
  const detail = "An agent's proposal is waiting for a person.";
  yield { kind: 'proposal_waiting', severity: 'warning', detail, advice: 'Accept or reject it.' };
}

/** Problems come before warnings. */
export function concernsOf(
  workspace: WorkspaceConfiguration,
  { runs, refusals, held }: Signs,
  nowMs: number,
): Concern[] {
  const ofSubscriptions = sortedBy('connection_id', workspace.subscriptions.values()).flatMap((subscription) => {
    const { connection_id, subscription_id } = subscription;
    const key = subscriptionKey(connection_id, subscription_id);
    const name = workspace.connections.get(connection_id)?.name ?? connection_id;
    const waiting = held.find((each) => subscriptionKey(each.connection_id, each.subscription_id) === key);
    const others = [...heldFindings(waiting), ...refusalFindings(refusals.get(key))];
    // An expired key is the cause of the others, and its advice covers them.
    const expired = subscription.current_key.not_after_ms <= nowMs;
    const findings = [...keyFindings(subscription, nowMs), ...(expired ? [] : others)];
    return findings.map((finding) => ({ ...finding, name, connection_id, subscription_id, routine_id: null }));
  });
  const ofRoutines = sortedBy('routine_id', workspace.routines.values()).flatMap((routine) => {
    const { name, routine_id } = routine;
    const refused = refusalFindings(refusals.get(routine_id));
    const findings = [...runFindings(routine, runs), ...proposalFindings(routine), ...refused];
    return findings.map((finding) => ({ ...finding, name, connection_id: null, subscription_id: null, routine_id }));
  });
  return [...ofSubscriptions, ...ofRoutines].sort((a, b) => a.severity.localeCompare(b.severity));
}
