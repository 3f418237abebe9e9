// An entry point of its own: making an attempt needs Node and a target's opened secrets.
import type { OpenTarget } from './attempt.js';
import { openHttp } from './http/open.js';
import type { HttpTarget } from './http/types.js';
import type { Target } from './kinds.js';
import type { Opener, Opening } from './opening.js';

export {
  type Attempt,
  KEPT_REPLY_BYTES,
  type Message,
  type OpenTarget,
  type Outcome,
  type Run,
  type Sent,
} from './attempt.js';
export { Connections } from './http/connections.js';
export { describeError, NOTHING_LISTENS, parseRetryAfter } from './http/outcome.js';
export { Poster } from './http/poster.js';
export { type Destination, send } from './http/request.js';
export { sentTo } from './http/sent.js';
export type { Opening } from './opening.js';

/** A target that Hookwell sends runs to. The runs of `stream` and `pull` are fetched instead. */
export type PushTarget = HttpTarget;

const OPENERS: { [Type in PushTarget['type']]: Opener<Extract<PushTarget, { type: Type }>> } = {
  http: openHttp,
};

export function isPushed(target: Target): target is PushTarget {
  return target.type in OPENERS;
}

export function openTarget(target: PushTarget, opening: Opening): OpenTarget {
  return OPENERS[target.type](target, opening);
}
