import { lines, type Sql } from '#libs/postgres';
import { epochMs, list, NOW, type Phase, statusOf, type Turn } from './fragments.js';
import { orderOf, type Rules, waitMsOf } from './rules.js';

/** Of a routine's runs in one phase and turn, the one that is due first. */
interface Head {
  workspace_id: string;
  routine_id: string;
  phase: Phase;
  turn: Turn;
  order_key: string | null;
  due_in_ms: number;
  /** Some blocked run of the routine may be able to go. */
  has_freed_keys: boolean;
}

/** What waits in one routine's queue. */
export interface Backlog {
  workspaceId: string;
  routineId: string;
  heads: Head[];
}

function firstRow(condition: string): string {
  return `SELECT workspace_id, routine_id, phase, turn, order_key, due_at FROM dispatch.queue
    WHERE ${condition} ORDER BY routine_id, phase, turn, due_at, seq LIMIT 1`;
}

/** Skips through the index from each head to the next, so it reads no other row. */
function peeking(first: string, isNext: string): string {
  return `
    WITH RECURSIVE heads AS ((${first}) UNION ALL SELECT next.* FROM heads last, LATERAL (${firstRow(isNext)}) next)
    SELECT workspace_id, routine_id, phase, turn, order_key, ${epochMs('due_at')} - ${epochMs(NOW)} AS due_in_ms,
      turn = 'blocked' AND (SELECT true FROM dispatch.freed_keys WHERE routine_id = heads.routine_id LIMIT 1) IS NOT NULL
        AS has_freed_keys
    FROM heads`;
}

const PEEK = peeking(
  `SELECT head.* FROM unnest(${list('$1')}) id, LATERAL (${firstRow('routine_id = id')}) head`,
  'routine_id = last.routine_id AND (phase, turn) > (last.phase, last.turn)',
);

const PEEK_AT_ALL = peeking(firstRow('true'), '(routine_id, phase, turn) > (last.routine_id, last.phase, last.turn)');

/** The backlogs of these routines, or of all. Leaves out the routines whose queue is empty. */
export async function peek(sql: Sql, routineIds?: readonly string[]): Promise<Backlog[]> {
  const heads = await (routineIds ? sql.query<Head>(PEEK, [lines(routineIds)]) : sql.query<Head>(PEEK_AT_ALL));
  const backlogs = new Map<string, Backlog>();
  for (const head of heads) {
    const { workspace_id: workspaceId, routine_id: routineId } = head;
    if (!backlogs.has(routineId)) backlogs.set(routineId, { workspaceId, routineId, heads: [] });
    backlogs.get(routineId)!.heads.push(head);
  }
  return [...backlogs.values()];
}

export function hasPhase({ heads }: Backlog, phase: Phase): boolean {
  return heads.some((head) => head.phase === phase);
}

/** When a claim is next worth making, `concurrency` aside. Negative once that time has passed. */
export function claimInMs({ heads }: Backlog, rules: Rules): number {
  const prefix = orderOf(rules)?.prefix;
  const times = heads.map(({ phase, turn, order_key, due_in_ms, has_freed_keys }) => {
    const hasOldKey = order_key !== null && !(prefix && order_key.startsWith(prefix));
    if (hasOldKey || has_freed_keys || (phase === 'new' && waitMsOf(rules) > 0)) return -Infinity;
    return turn === 'blocked' || statusOf(phase) === 'running' ? Infinity : due_in_ms;
  });
  return Math.min(...times);
}

/** When the next lease runs out. */
export function lapseInMs({ heads }: Backlog): number {
  return Math.min(...heads.map(({ phase, due_in_ms }) => (statusOf(phase) === 'running' ? due_in_ms : Infinity)));
}

/** The soonest of these times that is still to come, within `atMostMs`. */
export function soonest(timesMs: readonly (number | null | undefined)[], atMostMs: number): number {
  return timesMs.reduce<number>((least, ms) => (ms && ms > 0 ? Math.min(least, Math.ceil(ms)) : least), atMostMs);
}

const JUST_DUE_MS = 500;
const AGAIN_MS = 10;

/**
 * How long to wait after a claim that gave nothing. A run that fell due just after the claim is taken next. One that is
 * long due is waiting for a slot, and whoever frees that sends a wake-up.
 */
export function restMs(backlog: Backlog, rules: Rules): number {
  const ms = claimInMs(backlog, rules);
  return ms > -JUST_DUE_MS ? Math.max(ms, AGAIN_MS) : Infinity;
}
