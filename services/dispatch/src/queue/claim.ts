import { randomUUID } from 'node:crypto';
import type { RunId } from '#libs/model';
import type { Sql } from '#libs/postgres';
import { epochMs, inMs, msSince, NOW, type Phase, stateColumns, sumBefore, toOutbox } from './fragments.js';
import { keysOutside } from './order.js';
import { isLimited, orderOf, type Rules, waitMsOf } from './rules.js';

/** A worker that claims fewer is likely to take its time over each, so the ledger hears of its runs at once. */
const BATCH_CLAIM = 32;

/** Who holds a lease: a user's worker, or dispatch's own sender. */
export type Holder = 'worker' | 'sender';

/** One attempt at a target that is down. It takes an untried run, since no earlier failure casts doubt on that. */
export interface Probe {
  from: 'newest' | 'oldest';
  /** Without an untried run it may take a retry, and a stalled one before its time. */
  orRetry: boolean;
}

export interface Demand {
  by: Holder;
  max: number;
  leaseMs: number;
  /** The bodies come to no more than this. */
  maxBytes: number;
  /** No run is added once the bodies, with `overheadBytes` for each, come to this. */
  enoughBytes?: number;
  overheadBytes?: number;
  probe?: Probe;
}

export interface LeasedRow {
  run_id: RunId;
  lease: string;
  lease_ends_at: string;
  attempt: number;
  /** Failed attempts since it was queued or last retried by hand, and how long ago the first of them was. */
  failures: number;
  failing_for_ms: number;
  replay_of: RunId | null;
}

export interface Leased<Run = LeasedRow> {
  runs: Run[];
  /** The size of the next run's body, if `maxBytes` had no room for it. */
  nextBytes: number | null;
}

const DUE = `due_at <= ${NOW}`;

function pick(phase: Phase, condition: string, direction: 'ASC' | 'DESC' = 'ASC'): string {
  return `SELECT * FROM (
    SELECT ctid AS row_id, body_bytes FROM dispatch.queue WHERE routine_id = $1 AND phase = '${phase}' AND turn = $3
      AND ${condition} ORDER BY due_at ${direction}, seq ${direction} LIMIT $2 FOR UPDATE SKIP LOCKED) p`;
}

/** $4 says that the routine has a delay, which a new run must be given first. */
const UNTRIED = [pick('delayed', DUE), pick('new', 'NOT $4')];

const FREE_SLOTS = `$5 - (SELECT count(*) FROM dispatch.queue WHERE routine_id = $1 AND phase IN ('leased', 'running'))`;

/**
 * Gives nothing while some run has a key from an earlier order: it may be older than those that could be taken. Each
 * phase has a statement of its own, because PostgreSQL sets up every part of a plan, even one that gets no rows.
 */
function leasing(phase: 'leased' | 'running', picks: string[]): string {
  const [state, recorded] =
    phase === 'running'
      ? [stateColumns("'running'"), `, recorded AS (${toOutbox('leased')})`]
      : ['seq, run_id, attempts, replay_of', ''];
  return `
    WITH picked AS (
      ${picks.join(' UNION ALL ')}
      LIMIT CASE WHEN EXISTS (${keysOutside('$6', 1)}) THEN 0
        WHEN $5::int IS NULL THEN $2::int ELSE greatest(0, least($2::int, ${FREE_SLOTS})) END
    ), sized AS (
      SELECT row_id, body_bytes, ${sumBefore('body_bytes')} + body_bytes <= $7 AS fits,
        ${sumBefore('body_bytes + $9')} < $8 AS is_wanted FROM picked
    ), leased AS (
      UPDATE dispatch.queue SET phase = '${phase}', lease = $10::text || seq, lease_ms = $11, due_at = ${inMs('$11::int')},
        leased_at = ${NOW}, last_lease = NULL, attempts = attempts + 1, revision = revision + 1
      WHERE ctid = ANY (ARRAY(SELECT row_id FROM sized WHERE fits AND is_wanted))
      RETURNING ${state}, failures, failing_since
    )${recorded}
    SELECT json_agg(json_build_array(seq, run_id, attempts, failures, ${msSince('failing_since')}, replay_of)) AS rows,
      ${epochMs(inMs('$11::int'))} AS ends_at_ms, set_config('synchronous_commit', $12, true),
      (SELECT body_bytes FROM sized WHERE is_wanted AND NOT fits LIMIT 1) AS next_bytes
    FROM leased`;
}

const CLAIMABLE = [pick('retry', DUE), pick('stalled', DUE), ...UNTRIED, pick('returned', 'true')];
const CLAIM = leasing('leased', CLAIMABLE);
const RECORDED_CLAIM = leasing('running', CLAIMABLE);

const PROBE = leasing('leased', [
  pick('new', 'NOT $4 AND $13', 'DESC'),
  ...UNTRIED,
  pick('retry', `$14 AND ${DUE}`),
  pick('stalled', '$14'),
  pick('returned', '$14'),
]);

interface Result {
  rows: [seq: number, RunId, attempt: number, failures: number, failingForMs: number | null, RunId | null][] | null;
  ends_at_ms: number;
  next_bytes: number | null;
}

/**
 * Leases one routine's due runs, and gives them in the order of admission. With a `concurrency` the caller must hold
 * the routine's lock. A sender's lease with no limit or order to keep is not synced: if a crash takes it, the run is
 * only sent again.
 */
export async function leaseRuns(sql: Sql, rules: Rules, demand: Demand): Promise<Leased> {
  const { by, max, leaseMs, maxBytes, enoughBytes = maxBytes + 1, overheadBytes = 0, probe } = demand;
  const order = orderOf(rules);
  const claimId = `${randomUUID()}-`;
  const claim = by === 'worker' && max < BATCH_CLAIM ? RECORDED_CLAIM : CLAIM;
  const [result] = await sql.query<Result>(probe ? PROBE : claim, [
    rules.routine_id,
    max,
    order ? 'first' : 'any',
    waitMsOf(rules) > 0,
    rules.concurrency,
    order?.prefix ?? '',
    maxBytes,
    enoughBytes,
    overheadBytes,
    claimId,
    Math.round(leaseMs),
    by === 'worker' || isLimited(rules) ? 'on' : 'off',
    ...(probe ? [probe.from === 'newest', probe.orRetry] : []),
  ]);
  const { rows, ends_at_ms, next_bytes } = result!;
  const lease_ends_at = new Date(ends_at_ms).toISOString();
  const runs = (rows ?? [])
    .sort(([a], [b]) => a - b)
    .map(([seq, run_id, attempt, failures, failingForMs, replay_of]) => {
      const lease = claimId + seq;
      return { run_id, lease, lease_ends_at, attempt, failures, failing_for_ms: failingForMs ?? 0, replay_of };
    });
  return { runs, nextBytes: next_bytes };
}
