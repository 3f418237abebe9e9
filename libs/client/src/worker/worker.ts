import type { Claim } from '../../../api/src/documents/index.js';
import type { ClaimedRun } from '../../../api/src/index.js';
import { SECOND_MS } from '../../../model/src/index.js';
import type { ApiClient } from '../client.js';
import { type ConsumerOptions, Contact, windDown } from '../consumer.js';
import { Changes, waitAtMost } from '../waiting.js';
import { type Lease, MAX_BATCH, Reports } from './reports.js';
import { tryRequest } from './requests.js';

export const USUAL_LEASE_S = 30;
const WAIT_S = 20;
const RENEW_EVERY_MS = 3 * SECOND_MS;
const LAST_REPORTS_MS = 2 * SECOND_MS;
/** A claim that is older than this is only waiting. A younger one may be bringing runs, so a stop lets it end. */
const YOUNG_CLAIM_MS = SECOND_MS;

export interface Ending {
  status: 'succeeded' | 'failed';
  detail?: string;
}

/** Must return soon after `dropped` aborts. What it then returns counts for nothing. A throw stops the worker. */
export type RunHandler = (run: ClaimedRun, dropped: AbortSignal) => Promise<Ending>;

export type WorkerClaim = Pick<Claim, 'routine_id' | 'owner' | 'prompt'> & { lease_s: number };

interface Held extends Lease {
  dropped: AbortController;
  isLost: boolean;
  renewedAtMs: number;
}

/**
 * Claims runs and keeps their leases. It waits out any outage, and gives up only when it is refused.
 *
 * It claims only as many as it can start. A run that waited here would use up one of its five leases whenever another
 * run crashed the process.
 */
export class Worker {
  private readonly held = new Set<Held>();
  private readonly changes = new Changes();
  private readonly claiming = new AbortController();
  private readonly faults: unknown[] = [];
  private readonly contact: Contact;
  private readonly reports: Reports;
  private claimedAtMs = -Infinity;
  private isStopping = false;

  constructor(
    private readonly client: ApiClient,
    private readonly claim: WorkerClaim,
    private readonly handle: RunHandler,
    private readonly settings: Required<ConsumerOptions>,
  ) {
    this.contact = new Contact('the server', settings.log);
    this.reports = new Reports(client, this.contact, this.changes, (lease, why) => this.lose(lease, why));
  }

  async run(stop: AbortSignal): Promise<void> {
    const end = (): void => this.stop();
    stop.addEventListener('abort', end);
    if (stop.aborted) end();
    const renewEveryMs = Math.min(RENEW_EVERY_MS, (this.claim.lease_s * SECOND_MS) / 4);
    const renewing = setInterval(() => this.renew(renewEveryMs / 2), renewEveryMs);
    await this.claimRuns().catch((refusal: unknown) => this.faults.push(refusal));
    this.claiming.abort();
    stop.removeEventListener('abort', end);

    const graceEndsAtMs = performance.now() + this.settings.graceMs;
    const idle = this.changes.until(() => this.held.size === 0);
    await windDown(idle, this.settings.graceMs, () => this.held.forEach(({ dropped }) => dropped.abort()));
    clearInterval(renewing);
    for (const held of this.held) if (!held.isLost) this.reports.add(held, { status: 'retrying' });
    const reported = this.changes.until(() => this.reports.unsentCount === 0);
    await waitAtMost(Math.max(LAST_REPORTS_MS, graceEndsAtMs - performance.now()), { isDone: reported });
    const { unsentCount } = this.reports;
    if (unsentCount > 0)
      this.settings.log(`The server missed ${unsentCount} of the outcomes, so those runs come again.`);
    this.reports.close();
    if (this.faults.length > 0) throw this.faults[0];
  }

  private stop(): void {
    this.isStopping = true;
    const youngForMs = Math.max(0, this.claimedAtMs + YOUNG_CLAIM_MS - performance.now());
    void waitAtMost(youngForMs, { signal: this.claiming.signal }).then(() => this.claiming.abort());
    this.changes.notify();
  }

  private async claimRuns(): Promise<void> {
    const { concurrency } = this.settings;
    const stop = this.claiming.signal;
    // A run that has ended is no longer renewed, so outcomes must not pile up.
    const hasRoom = (): boolean => this.held.size < concurrency && this.reports.unsentCount <= 2 * MAX_BATCH;
    for (;;) {
      await this.changes.until(() => this.isStopping || hasRoom());
      if (this.isStopping) return;
      this.claimedAtMs = performance.now();
      const body = { ...this.claim, max: Math.min(MAX_BATCH, concurrency - this.held.size), wait_s: WAIT_S };
      const answer = await tryRequest({ contact: this.contact, stop, waitsMs: WAIT_S * SECOND_MS }, (signal) =>
        this.client.call('claimRuns', { body, signal }),
      );
      const runs = answer?.runs ?? [];
      if (this.isStopping) return runs.forEach((run) => this.reports.add(run, { status: 'retrying' }));
      const handled = runs.map((run) => this.work(run));
      // Handlers that end at once free their slots for the same next claim.
      if (handled.length > 1) await waitAtMost(1, { isDone: Promise.all(handled) });
    }
  }

  private async work(run: ClaimedRun): Promise<void> {
    const { run_id, lease } = run;
    const held: Held = { run_id, lease, dropped: new AbortController(), isLost: false, renewedAtMs: performance.now() };
    if (run.attempt > 1) this.lose({ run_id }, 'its lease ran out');
    this.held.add(held);
    try {
      const ending = await this.handle(run, held.dropped.signal);
      if (!held.isLost) this.reports.add(held, held.dropped.signal.aborted ? { status: 'retrying' } : ending);
    } catch (fault) {
      // The next worker need not wait for the whole lease. The fault may be the run's own, so it counts as a lapse.
      if (!held.isLost) this.reports.add(held, { status: 'running', lease_s: 1 });
      this.faults.push(fault);
      this.stop();
    }
    this.held.delete(held);
    this.changes.notify();
  }

  private renew(olderThanMs: number): void {
    const nowMs = performance.now();
    for (const held of this.held) {
      if (held.isLost || nowMs - held.renewedAtMs < olderThanMs) continue;
      held.renewedAtMs = nowMs;
      this.reports.add(held, { status: 'running' });
    }
  }

  /** Without a lease, it drops any that this worker still has on the run, which it has just been given afresh. */
  private lose({ run_id, lease }: Pick<Lease, 'run_id'> & Partial<Lease>, why: string): void {
    const held = [...this.held].find(
      (each) => !each.isLost && each.run_id === run_id && (lease ?? each.lease) === each.lease,
    );
    if (held ?? lease) this.settings.log(`${run_id} is no longer this worker's: ${why}`);
    if (!held) return;
    held.isLost = true;
    held.dropped.abort();
  }
}
