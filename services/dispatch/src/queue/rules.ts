import { hash } from 'node:crypto';
import type { RoutineEntity } from '#libs/config';
import { type JsonValue, SECOND_MS, stringifyJson } from '#libs/model';

/** What the queue reads of a routine. It is given with each call, so a change applies to the runs that are queued already. */
export type Rules = Pick<
  RoutineEntity,
  'routine_id' | 'active' | 'hold' | 'concurrency' | 'order_by' | 'delay_s' | 'debounce' | 'target'
> &
  Partial<Pick<RoutineEntity, 'trigger'>>;

/** Paused or on hold: no attempt starts. */
export function isStopped({ active, hold }: Rules): boolean {
  return hold || !active;
}

/** Alerts in a ready format keep their subject's order: a resolution that overtook its alert would leave an incident open. */
function orderPointerOf({ order_by, trigger, target }: Rules): string | null {
  return order_by ?? (trigger?.type === 'alert' && 'format' in target && target.format ? '/subject' : null);
}

/** Whether one run's end can let another start. */
export function isLimited(rules: Rules): boolean {
  return rules.concurrency !== null || orderPointerOf(rules) !== null;
}

/** How long a new run waits. Under a debounce, a later run can cancel it for all of that time. */
export function waitMsOf({ delay_s, debounce }: Rules): number {
  return Math.max(delay_s ?? 0, debounce?.wait_s ?? 0) * SECOND_MS;
}

/** How runs are grouped, for an order or a debounce: by the value at a pointer, or all together. */
export interface Grouping {
  pointer: string | null;
  /** Every key starts with this, which tells it from a key that was made under another pointer. */
  prefix: string;
}

function digest(text: string, length: number): string {
  return hash('sha256', text).slice(0, length);
}

export function groupingBy(pointer: string | null = null): Grouping {
  return { pointer, prefix: digest(pointer ?? 'all', 8) };
}

/** `concurrency: 1` is an order in which all runs have one key. The stream takes its runs without any. */
export function orderOf(rules: Rules): Grouping | undefined {
  if (rules.target.type === 'stream') return undefined;
  if (rules.concurrency === 1) return groupingBy(null);
  const pointer = orderPointerOf(rules);
  return pointer === null ? undefined : groupingBy(pointer);
}

/** A run with no value at the pointer is a group by itself. */
export function keyOf({ pointer, prefix }: Grouping, runId: string, value: JsonValue | undefined): string {
  if (pointer === null) return prefix;
  return prefix + (value === undefined ? runId : digest(stringifyJson(value), 24));
}
