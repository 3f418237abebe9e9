import { HOUR_MS, SECOND_MS } from '#libs/model';

/** The wall clock's first and last reading in a stretch of time during which a service ran and the clock was not set. */
export type Span = [fromMs: number, toMs: number];

/** A wall clock that is further than this from where it should be has been set. */
export const CLOCK_TOLERANCE_MS = 5 * SECOND_MS;

/** Adds `ranMs` of running time, at whose end the wall clock showed `wallMs`. The spans never grow by more than that. */
export function withReading(spans: readonly Span[], wallMs: number, ranMs: number): Span[] {
  const last = spans.at(-1);
  if (!last || Math.abs(last[1] + ranMs - wallMs) > CLOCK_TOLERANCE_MS) return [...spans, [wallMs - ranMs, wallMs]];
  return [...spans.slice(0, -1), [last[0], last[1] + ranMs]];
}

/** Where the last `ageMs` of running time began: in which span, and at which reading. Undefined if there was less. */
function startOfLast(spans: readonly Span[], ageMs: number): { index: number; wallMs: number } | undefined {
  for (let index = spans.length - 1, leftMs = ageMs; index >= 0; index--) {
    const [fromMs, toMs] = spans[index]!;
    if (toMs - fromMs >= leftMs) return { index, wallMs: toMs - leftMs };
    leftMs -= toMs - fromMs;
  }
  return undefined;
}

/** The earliest time that the clock showed in the last `ageMs` of running time. What bears an earlier time is older. */
export function earliestReading(spans: readonly Span[], ageMs: number): number {
  const start = startOfLast(spans, ageMs);
  if (!start) return 0;
  let earliestMs = start.wallMs;
  for (let index = start.index + 1; index < spans.length; index++) {
    const [fromMs] = spans[index]!;
    // A gateway may have used a clock that was set back before this service first read it.
    earliestMs = Math.min(earliestMs, fromMs < spans[index - 1]![1] ? fromMs - HOUR_MS : fromMs);
  }
  return earliestMs;
}

/** Drops the spans that ended before the last `ageMs` of running time. */
export function lastSpans(spans: readonly Span[], ageMs: number): Span[] {
  return spans.slice(startOfLast(spans, ageMs)?.index ?? 0);
}
