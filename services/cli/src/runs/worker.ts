import type { ClaimedRun } from '#libs/api';
import type { Claim, Outcome } from '#libs/api/documents';
import { ApiError } from '#libs/client';
import { SECOND_MS } from '#libs/model';
import { pause } from '#libs/runtime';
import type { Client } from '../shared/client.js';
import { describeFailure } from '../shared/failure.js';
import { note } from '../shared/output.js';

const WAIT_S = 20;
export const USUAL_LEASE_S = 30;
const RENEW_EVERY_MS = 3000;
const RETRY_MS = 1000;

/** A connection that a sleep or a change of network has left dead says nothing, so every request has a time-out. */
const ANSWER_MS = 10_000;

export type Ending = Pick<Outcome, 'detail'> & { status: 'succeeded' | 'failed' };

/** Must return soon after `dropped` aborts. What it then returns counts for nothing. */
export type Handler = (run: ClaimedRun, dropped: AbortSignal) => Promise<Ending>;

/** Runs `use` with a signal that aborts with `parent`, or by its own controller, and leaves nothing on the parent. */
export async function within<Value>(
  parent: AbortSignal,
  use: (own: AbortController) => Promise<Value>,
): Promise<Value> {
  const own = new AbortController();
  const abort = (): void => own.abort();
  if (parent.aborted) abort();
  parent.addEventListener('abort', abort);
  try {
    return await use(own);
  } finally {
    parent.removeEventListener('abort', abort);
  }
}

function isRefusal(error: unknown): error is ApiError {
  return error instanceof ApiError && error.status >= 400 && error.status < 500 && ![408, 429].includes(error.status);
}

/** Claims runs one at a time and keeps their leases. It waits out any outage, and gives up only when it is refused. */
export class Worker {
  private inTouch = true;

  constructor(
    private readonly client: Client,
    private readonly claim: Pick<Claim, 'routine_id' | 'owner' | 'prompt'> & { lease_s: number },
    private readonly handle: Handler,
  ) {}

  async run(stop: AbortSignal, slots: number = 1): Promise<void> {
    const loops = await within(stop, (all) =>
      Promise.allSettled(Array.from({ length: slots }, () => this.loop(all.signal).finally(() => all.abort()))),
    );
    for (const loop of loops) if (loop.status === 'rejected') throw loop.reason;
  }

  private async loop(stop: AbortSignal): Promise<void> {
    const body = { ...this.claim, wait_s: WAIT_S };
    while (!stop.aborted) {
      const answer = await this.persist(stop, WAIT_S * SECOND_MS, (signal) =>
        this.client.call('claimRuns', { body, signal }),
      );
      for (const run of answer?.runs ?? []) await within(stop, (held) => this.work(run, held));
    }
  }

  private async work(run: ClaimedRun, held: AbortController): Promise<void> {
    let reported = false;
    try {
      const ending = await within(held.signal, async (handling) => {
        const renewing = this.renew(run, handling.signal, held);
        return this.handle(run, handling.signal).finally(() => (handling.abort(), renewing));
      });
      reported = !held.signal.aborted && (await this.report(run, ending, held.signal));
    } finally {
      // The next worker need not wait for the whole lease. A fault may be the run's own, so it counts as a lapse.
      const { lease } = run;
      const body: Outcome = held.signal.aborted
        ? { lease, status: 'retrying' }
        : { lease, status: 'running', lease_s: 1 };
      const signal = AbortSignal.timeout(2 * SECOND_MS);
      if (!reported)
        await this.client.call('reportOutcome', { run_id: run.run_id, body, signal }).catch(() => undefined);
    }
  }

  private async renew(run: ClaimedRun, until: AbortSignal, held: AbortController): Promise<void> {
    while (!until.aborted) {
      await pause(Math.min(RENEW_EVERY_MS, (this.claim.lease_s * SECOND_MS) / 4), until);
      if (!(await this.report(run, { status: 'running' }, until)) && !until.aborted) held.abort();
    }
  }

  /** Says whether the server took it. */
  private async report(
    { run_id, lease }: ClaimedRun,
    outcome: Omit<Outcome, 'lease'>,
    until: AbortSignal,
  ): Promise<boolean> {
    const send = (signal: AbortSignal): Promise<unknown> =>
      this.client.call('reportOutcome', { run_id, body: { ...outcome, lease }, signal });
    try {
      return (await this.persist(until, 0, send)) !== undefined;
    } catch (error) {
      note(`${run_id} is no longer this worker's: ${describeFailure(error)}`);
      return false;
    }
  }

  /** Undefined if it was stopped first. */
  private async persist<Value>(
    stop: AbortSignal,
    waitsMs: number,
    request: (signal: AbortSignal) => Promise<Value>,
  ): Promise<Value | undefined> {
    while (!stop.aborted) {
      try {
        const value = await within(stop, (own) => {
          const timer = setTimeout(() => own.abort(), waitsMs + ANSWER_MS);
          return request(own.signal).finally(() => clearTimeout(timer));
        });
        if (!this.inTouch) note('In touch with the server again.');
        this.inTouch = true;
        return value;
      } catch (error) {
        if (isRefusal(error)) throw error;
        if (stop.aborted) break;
        if (this.inTouch) note(`Out of touch with the server, and trying again: ${(error as Error).message}`);
        this.inTouch = false;
        await pause(RETRY_MS, stop);
      }
    }
    return undefined;
  }
}
