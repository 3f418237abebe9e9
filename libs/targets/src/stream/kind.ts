import type { TargetKind } from '../kind.js';

/** Runs are published to the RUNS stream. */
export interface StreamTarget {
  type: 'stream';
}

export const stream: TargetKind<StreamTarget, StreamTarget> = {
  typeName: 'StreamTarget',
  title: 'The stream',
  about: 'Runs are published to the RUNS stream, for any NATS client.',
  settings: {},
  complete: (filled) => filled,
};
