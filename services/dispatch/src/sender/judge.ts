import type { OpenTarget, Outcome } from '#libs/targets/attempts';
import type { LeasedRun } from '../queue/queue.js';
import type { Next } from '../queue/settle.js';
import type { Pace } from './pace.js';
import { afterFailure } from './retries.js';

/** Tells the pace what the outcome says of the target, and gives what follows for the run. */
export function judge(outcome: Outcome, run: LeasedRun, target: OpenTarget, pace: Pace, startedAtMs: number): Next {
  const { verdict, retryAfterMs } = outcome;
  if (verdict === 'cancelled') return { run: 'cancelled' };
  if (verdict === 'unsendable') return { run: 'failed' };
  const nowMs = performance.now();
  if (verdict !== 'unavailable') pace.answered(nowMs);
  if (verdict === 'succeeded') return { run: 'succeeded' };
  if (verdict === 'permanent') return { run: 'failed' };
  const failingForMs = run.failures === 0 ? 0 : run.failing_for_ms + nowMs - startedAtMs;
  const blamesTarget = verdict === 'unavailable' && pace.answeredAtMs < nowMs - failingForMs;
  // A run that fails again, though the target has taken others meanwhile, is no sign of an outage.
  if (blamesTarget || (verdict === 'unavailable' && (pace.isDown || retryAfterMs !== undefined)))
    pace.failed(nowMs, { retryAfterMs, wasRetry: run.failures > 0 });
  const failure = { failures: run.failures, failingForMs, blamesTarget, retryAfterMs };
  return afterFailure(target.retryDelaysS, failure, Math.random());
}
