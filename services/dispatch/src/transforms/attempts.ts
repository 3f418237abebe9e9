import type { RoutineEntity } from '#libs/config';
import type { Attempt, Message, OpenTarget, Outcome } from '#libs/targets/attempts';
import {
  describeFailure,
  type PendingTransform,
  type Transformed,
  type Transformer,
  type TransformInput,
  type TransformResult,
} from '#libs/transforms';
import type { RunEvent } from '../queue/events.js';
import type { LeasedRun } from '../queue/queue.js';
import { headersOf, runOf } from '../targets.js';

export const TRANSFORM_FAILED = 'the transform failed';

export function inputOf({ evidence, stored }: RunEvent): TransformInput {
  return { evidence, body: stored.body, headers: headersOf(stored), query: stored.query };
}

export function messageOf({ body, headers, path, query }: Transformed): Message {
  return { body: Buffer.from(body), headers, path, query };
}

/** The outcome of an attempt whose transform gave nothing to send. */
export function outcomeOf(result: Exclude<TransformResult, { status: 'transformed' }> | undefined): Outcome {
  if (!result) return { verdict: 'unavailable', error: 'the transform was interrupted' };
  if (result.status === 'cancelled') return { verdict: 'cancelled', error: 'the transform returned null' };
  return { verdict: 'unsendable', error: TRANSFORM_FAILED, reply: Buffer.from(describeFailure(result)) };
}

/** For a routine that has a transform. */
export function startTransform(
  transformer: Transformer,
  workspaceId: string,
  { routine_id, transform }: RoutineEntity,
  run: RunEvent,
): PendingTransform {
  return transformer.run({ workspaceId, owner: routine_id, code: transform! }, inputOf(run));
}

/** Sends what the transform gives. `onBody` learns its size first, which may be far from the event's. */
export function attemptAfter(
  pending: PendingTransform,
  run: LeasedRun,
  target: OpenTarget,
  onBody: (bytes: number) => void,
): Attempt {
  let abort: Attempt['abort'] = pending.withdraw;
  let isAborted = false;
  const outcome = pending.result.then((result) => {
    if (isAborted) return outcomeOf(undefined);
    if (result?.status !== 'transformed') return outcomeOf(result);
    const transformed = messageOf(result.value);
    onBody(transformed.body.length);
    const attempt = target.attempt(Object.assign(runOf(run), { transformed }));
    abort = attempt.abort;
    return attempt.outcome;
  });
  return {
    outcome,
    abort(why) {
      isAborted = true;
      abort(why);
    },
  };
}
