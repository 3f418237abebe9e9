import type { HttpTarget } from '#libs/api/documents';
import { SetupError } from '#libs/model';
import type { LeasedRun } from '../queue/queue.js';
import type { Next } from '../queue/settle.js';
import { type Endpoint, refusedPosting } from './endpoints.js';
import type { Pace } from './pace.js';
import type { Answer, Posting } from './poster.js';
import { afterFailure, isTargetFault, parseRetryAfter } from './retries.js';

/** Some schemes cannot sign every body, and that must fail the one run. */
export function begin(endpoint: Endpoint, run: LeasedRun): Posting {
  try {
    return endpoint(run);
  } catch (error) {
    return refusedPosting(error instanceof SetupError ? error.message : 'the request could not be made');
  }
}

/** Tells the pace what the answer says of the target, and gives what follows for the run. */
export function judge(answer: Answer, run: LeasedRun, target: HttpTarget, pace: Pace, startedAtMs: number): Next {
  const { status } = answer;
  const nowMs = performance.now();
  if (status !== undefined && status < 300) {
    pace.answered(nowMs);
    return { run: 'succeeded' };
  }
  const retryAfterMs = parseRetryAfter(answer.retryAfter, Date.now());
  if (isTargetFault(status)) pace.failed(nowMs, retryAfterMs);
  else pace.answered(nowMs);
  const failingForMs = run.failures === 0 ? 0 : run.failing_for_ms + nowMs - startedAtMs;
  const blamesTarget = isTargetFault(status) && pace.answeredAtMs < nowMs - failingForMs;
  const failure = { failures: run.failures, failingForMs, blamesTarget, retryAfterMs };
  return afterFailure(target.retry_delays_s, failure, Math.random());
}
