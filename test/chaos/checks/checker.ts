import { hash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { EMPTY_HEAD, follows, receiptsOf } from '#libs/ledger';
import type { Receipt } from '#libs/model';
import type { SentEvent } from '../traffic/senders.js';
import type { Received } from '../traffic/subscriber.js';
import type { History } from './history.js';

/** A run as the ledger started it. */
interface Run {
  id: string;
  event: SentEvent;
}

function runsOf({ ledger, events }: History, routineId: string): Run[] {
  const sent = new Map(events.map((event) => [event.id, event]));
  return ledger
    .flatMap(({ event }) => (event.type === 'hookwell.evidence' ? event.data.receipts : []))
    .filter(({ routine_id, run_id, delivery_id }) => routine_id === routineId && run_id && sent.has(delivery_id!))
    .map(({ run_id, delivery_id }) => ({ id: run_id!, event: sent.get(delivery_id!)! }));
}

function evidenceIn({ ledger }: History): { id: string | null; sha256: string }[] {
  return ledger.flatMap(({ event }) =>
    event.type === 'hookwell.evidence'
      ? { id: event.data.evidence.delivery_id, sha256: event.data.evidence.body_sha256 }
      : [],
  );
}

function latestReceipts({ ledger }: History): Map<string, Receipt> {
  const receipts = ledger.flatMap(({ event }) => receiptsOf(event)).sort((a, b) => a.revision - b.revision);
  return new Map(receipts.map((receipt) => [receipt.receipt_id, receipt]));
}

/** At least once, under a stable id, with the same bytes, and nothing else. */
function* compare(expected: Received[], actual: Received[]): Iterable<string> {
  const missing = new Map(expected.map(({ id, data }) => [id, data]));
  const known = new Map(missing);
  for (const { id, data } of actual) {
    if (known.get(id) !== data) yield known.has(id) ? `${id} has other bytes` : `${id} is not in the ledger`;
    missing.delete(id);
  }
  for (const id of missing.keys()) yield `${id} is missing`;
}

function entries({ ledger }: History): Received[] {
  return ledger.map(({ event, line }) => ({ id: event.id, data: line }));
}

function bodies(history: History, routine: keyof History['routineIds']): Received[] {
  return runsOf(history, history.routineIds[routine]).map(({ id, event }) => ({ id, data: event.body }));
}

const TARGETS = ['keyed', 'serial'] as const;

/** Each rule gives what is wrong with a history. Those about arrival hold only once the system has come to rest. */
const RULES = {
  *'nothing acknowledged is missing'(history) {
    const admitted = new Map(evidenceIn(history).map(({ id, sha256 }) => [id, sha256]));
    const started = new Set(runsOf(history, history.routineIds.stream).map(({ event }) => event));
    for (const event of history.events) {
      const isWhole = admitted.get(event.id) === hash('sha256', event.body) && started.has(event);
      if (event.owed && !isWhole) yield `${event.id}, answered ${event.answers.map(({ status }) => status).join(', ')}`;
    }
    const audited = new Set(
      history.ledger.map(
        ({ event }) => event.subject === 'webhook.configure' && 'action' in event.data && event.data.subscription_id,
      ),
    );
    for (const id of history.subscriptionsMade) if (!audited.has(id)) yield `the making of ${id}`;
  },

  *'nothing is admitted twice'(history) {
    const seen = new Set<string | null>();
    for (const id of [...evidenceIn(history).map((each) => each.id), ...history.ledger.map(({ event }) => event.id)]) {
      if (seen.has(id)) yield `${id}`;
      seen.add(id);
    }
  },

  *'the ledger is gapless and chained'({ ledger }) {
    let previous: string | undefined = EMPTY_HEAD.hash;
    for (const [index, { position, line }] of ledger.entries()) {
      previous = follows(previous, line);
      if (position !== index + 1 || previous === undefined) return yield `it breaks at ${index + 1}`;
    }
  },

  *'the receipts are those of the ledger'(history) {
    const listed = new Map(history.receipts.map((receipt) => [receipt.receipt_id as string, receipt]));
    if (listed.size < history.receipts.length) yield 'one is listed twice';
    for (const [id, receipt] of latestReceipts(history)) {
      if (!isDeepStrictEqual({ ...listed.get(id) }, receipt))
        yield `${id} ${listed.has(id) ? 'differs' : 'is missing'}`;
      listed.delete(id);
    }
    for (const id of listed.keys()) yield `${id} is not in the ledger`;
  },

  'no revision goes back': ({ wentBack }) => wentBack,

  'AUDIT holds the ledger': (history) => (history.streams ? compare(entries(history), history.streams.audit) : []),

  'RUNS holds every run': (history) =>
    history.streams ? compare(bodies(history, 'stream'), history.streams.runs) : [],

  *'subscribers get everything'(history) {
    yield* compare(entries(history), history.subscribers.audit);
    yield* compare(bodies(history, 'stream'), history.subscribers.runs);
  },

  *'HTTP targets get every run'(history) {
    for (const name of TARGETS) {
      const accepted = history.targets[name].filter(({ acceptedAt }) => acceptedAt);
      yield* compare(
        bodies(history, name),
        accepted.map(({ runId, body }) => ({ id: runId, data: body })),
      );
    }
    for (const { run_id, run_status } of latestReceipts(history).values())
      if (run_id && run_status !== 'published' && run_status !== 'succeeded') yield `${run_id} is ${run_status}`;
  },

  /** In the ledger's order, no run is begun before the one ahead of it was accepted. */
  *'ordered runs stay in order'(history) {
    for (const name of TARGETS) {
      const [beganAt, acceptedAt] = [new Map<string, number>(), new Map<string, number>()];
      for (const attempt of history.targets[name].toReversed()) {
        beganAt.set(attempt.runId, attempt.beganAt);
        if (attempt.acceptedAt) acceptedAt.set(attempt.runId, attempt.acceptedAt);
      }
      const lastOfKey = new Map<number, string>();
      for (const { id, event } of runsOf(history, history.routineIds[name])) {
        const ahead = lastOfKey.get(event.key);
        if (ahead && (beganAt.get(id) ?? Infinity) < (acceptedAt.get(ahead) ?? Infinity))
          yield `${id} overtook ${ahead}`;
        lastOfKey.set(event.key, id);
      }
    }
  },

  'a change is obeyed once it is answered': ({ disobeyed }) => disobeyed,

  *'a refusal asks for a retry'({ events }) {
    for (const { id, answers } of events)
      for (const { status, retryAfter } of answers)
        if (![0, 200].includes(status) && !([429, 503].includes(status) && retryAfter)) yield `${id} got ${status}`;
  },

  'no process ends by itself': ({ crashed }) => crashed,

  *'no key or body is logged or recorded'({ logs, ledger, secrets }) {
    for (const secret of secrets) {
      if (logs.includes(secret)) yield 'in a log';
      if (ledger.some(({ line }) => line.includes(secret))) yield 'in the ledger';
    }
  },
} satisfies Record<string, (history: History) => Iterable<string>>;

export type Rule = keyof typeof RULES;

/** The rules that the history breaks, each with its instances. */
export function check(history: History): Map<Rule, string[]> {
  const results = Object.entries(RULES).map(([rule, find]) => [rule as Rule, [...find(history)]] as [Rule, string[]]);
  return new Map(results.filter(([, instances]) => instances.length > 0));
}
