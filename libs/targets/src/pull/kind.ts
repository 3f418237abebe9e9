import type { TargetKind } from '../kind.js';
import { RETRY_DELAYS } from '../retry-delays.js';

/** Runs wait until a worker claims them. */
export interface PullTarget {
  type: 'pull';
  /** The wait before each retry of a run that its worker reports as `failed`. Without it, such a run is not retried. */
  retry_delays_s?: number[] | null;
}

export const pull: TargetKind<PullTarget, PullTarget> = {
  typeName: 'PullTarget',
  title: 'A worker',
  about: 'Runs wait until a worker or an agent claims them, as "hookwell work" and "hookwell listen" do.',
  settings: { retry_delays_s: RETRY_DELAYS },
  complete: (filled) => (filled.retry_delays_s ? filled : { type: 'pull' }),
};
