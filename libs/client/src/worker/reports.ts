import type { Outcome } from '../../../api/src/documents/index.js';
import type { ClaimedRun } from '../../../api/src/index.js';
import type { ApiClient } from '../client.js';
import { type Contact, messageOf } from '../consumer.js';
import type { Changes } from '../waiting.js';
import { tryRequest } from './requests.js';

/** The most runs that the server takes in one claim or report. */
export const MAX_BATCH = 500;

/** The server keeps no more of a detail. */
const DETAIL_LENGTH = 2048;
/** JSON can write a character in six bytes, and a request may have 1 MiB. */
const DETAILS_LENGTH = 100_000;

export type Lease = Pick<ClaimedRun, 'run_id' | 'lease'>;
type Report = Outcome & Lease;

/** Sends outcomes and renewals until the server has them. Those that come during one request share the next. */
export class Reports {
  /** By run id, so a run's outcome takes the place of its renewal. */
  private readonly unsent = new Map<string, Report>();
  private readonly closed = new AbortController();
  private isSending = false;

  constructor(
    private readonly client: ApiClient,
    private readonly contact: Contact,
    private readonly changes: Changes,
    private readonly onLost: (lease: Lease, why: string) => void,
  ) {}

  add({ run_id, lease }: Lease, { status, detail, lease_s }: Omit<Outcome, 'lease'>): void {
    this.unsent.set(run_id, { run_id, lease, status, detail: detail?.slice(0, DETAIL_LENGTH), lease_s });
    if (this.isSending) return;
    this.isSending = true;
    // After this turn of the event loop, in which the other handlers of a claim may end too.
    setTimeout(() => void this.sendAll());
  }

  get unsentCount(): number {
    return this.unsent.size;
  }

  /** Gives up on what is unsent. Those runs are offered again when their leases end. */
  close(): void {
    this.closed.abort();
  }

  private async sendAll(): Promise<void> {
    while (this.unsent.size > 0 && !this.closed.signal.aborted) {
      const outcomes = this.nextBatch();
      try {
        const answer = await tryRequest({ contact: this.contact, stop: this.closed.signal }, (signal) =>
          this.client.call('reportOutcomes', { body: { outcomes }, signal }),
        );
        const why = 'its lease ran out, or it was cancelled';
        if (answer) this.settle(outcomes, ({ run_id }) => (answer.lost.includes(run_id) ? why : undefined));
      } catch (refusal) {
        this.settle(outcomes, () => messageOf(refusal));
      }
    }
    this.isSending = false;
  }

  private nextBatch(): Report[] {
    const batch: Report[] = [];
    let length = 0;
    for (const report of this.unsent.values()) {
      length += report.detail?.length ?? 0;
      if (batch.push(report) === MAX_BATCH || length > DETAILS_LENGTH) break;
    }
    return batch;
  }

  private settle(sent: Report[], whyLost: (report: Report) => string | undefined): void {
    for (const report of sent) {
      if (this.unsent.get(report.run_id) === report) this.unsent.delete(report.run_id);
      const why = whyLost(report);
      if (why) this.onLost(report, why);
    }
    this.changes.notify();
  }
}
