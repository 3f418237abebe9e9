import { DEFAULT_RETRY_DELAYS_S } from '#libs/targets';
import { SECOND_MS } from '#libs/model';
import type { Next } from '../queue/settle.js';

const JITTER = 0.2;

export interface Failure {
  /** The run's earlier failures, and how long ago the first was. */
  failures: number;
  failingForMs: number;
  /** The target has worked for no other run since this one began to fail. */
  blamesTarget: boolean;
  retryAfterMs?: number;
}

/**
 * The default delays are read as a timetable from the first failure, so that an early attempt does not use one up.
 * A late one uses up only its own, so that a run keeps its attempts through a long stop or a step of the clock.
 */
function byTimetable({ failures, failingForMs }: Failure): { delayMs: number; stepMs: number } | undefined {
  let atMs = 0;
  for (const [index, delayS] of DEFAULT_RETRY_DELAYS_S.entries()) {
    const stepMs = delayS * SECOND_MS;
    atMs += stepMs;
    if (atMs > failingForMs) return { delayMs: atMs - Math.max(failingForMs, 0), stepMs };
    if (index >= failures) return { delayMs: stepMs, stepMs };
  }
  return undefined;
}

function byCount(delayS: number | undefined): { delayMs: number; stepMs: number } | undefined {
  return delayS === undefined ? undefined : { delayMs: delayS * SECOND_MS, stepMs: delayS * SECOND_MS };
}

/** What follows a failed attempt. Delays that the user chose, and a Retry-After, are never cut short. */
export function afterFailure(ownDelaysS: readonly number[] | null, failure: Failure, random: number): Next {
  const isDefault = ownDelaysS === null;
  const wait = isDefault ? byTimetable(failure) : byCount(ownDelaysS[failure.failures]);
  if (!wait) return { run: 'failed' };
  const { blamesTarget, retryAfterMs } = failure;
  return {
    run: isDefault && blamesTarget && retryAfterMs === undefined ? 'stalled' : 'retry',
    delayMs: Math.max(wait.delayMs + wait.stepMs * JITTER * random, retryAfterMs ?? 0),
  };
}
