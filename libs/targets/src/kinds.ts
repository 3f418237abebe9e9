import { http } from './http/kind.js';
import type { GivenHttpTarget, HttpTarget } from './http/types.js';
import type { TargetKind } from './kind.js';
import { pull, type PullTarget } from './pull/kind.js';
import { stream, type StreamTarget } from './stream/kind.js';

export type GivenTarget = StreamTarget | PullTarget | GivenHttpTarget;
export type Target = StreamTarget | PullTarget | HttpTarget;

/** Every kind of target. One that Hookwell sends to also has a line in attempts.ts. */
export const TARGET_KINDS: Record<Target['type'], TargetKind<GivenTarget, Target>> = { pull, http, stream };
