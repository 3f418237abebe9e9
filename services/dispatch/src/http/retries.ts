import isEqual from 'fast-deep-equal';
import { DEFAULT_RETRY_DELAYS_S } from '#libs/api/documents';
import { DAY_MS, SECOND_MS } from '#libs/model';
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

/** No answer, or one that says nothing about this event in particular. */
export function isTargetFault(httpStatus: number | undefined): boolean {
  return httpStatus === undefined || httpStatus >= 500 || httpStatus === 408 || httpStatus === 429;
}

/** Seconds or an HTTP date, up to a day. */
export function parseRetryAfter(text: string | undefined, nowMs: number): number | undefined {
  const ms = /^\s*\d+(\.\d+)?\s*$/.test(text ?? '') ? Number(text) * SECOND_MS : Date.parse(text ?? '') - nowMs;
  return ms > 0 ? Math.min(ms, DAY_MS) : undefined;
}

/** The default delays are read as a timetable from the first failure, so that an early attempt does not use one up. */
function byTimetable(failingForMs: number): { delayMs: number; stepMs: number } | undefined {
  let atMs = 0;
  for (const delayS of DEFAULT_RETRY_DELAYS_S) {
    atMs += delayS * SECOND_MS;
    if (atMs > failingForMs) return { delayMs: atMs - failingForMs, stepMs: delayS * SECOND_MS };
  }
  return undefined;
}

function byCount(delayS: number | undefined): { delayMs: number; stepMs: number } | undefined {
  return delayS === undefined ? undefined : { delayMs: delayS * SECOND_MS, stepMs: delayS * SECOND_MS };
}

/** What follows a failed attempt. Delays that the user chose, and a Retry-After, are never cut short. */
export function afterFailure(delaysS: readonly number[], failure: Failure, random: number): Next {
  const isDefault = isEqual(delaysS, DEFAULT_RETRY_DELAYS_S);
  const wait = isDefault ? byTimetable(failure.failingForMs) : byCount(delaysS[failure.failures]);
  if (!wait) return { run: 'failed' };
  const { blamesTarget, retryAfterMs } = failure;
  return {
    run: isDefault && blamesTarget && retryAfterMs === undefined ? 'stalled' : 'retry',
    delayMs: Math.max(wait.delayMs + wait.stepMs * JITTER * random, retryAfterMs ?? 0),
  };
}
