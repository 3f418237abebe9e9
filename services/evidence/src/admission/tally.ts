import { LEDGER_COMMITTED, type LedgerEntry } from '#libs/ledger';
import { RESULTS } from '#libs/model';
import type { ServiceContext } from '#libs/nest';
import type { Counter, Durations } from '#libs/runtime';

/** Counted at the commit, which each entry passes once, whichever replica reported it and however often. */
export class Tally {
  readonly commits: Durations;
  private readonly receipts: Counter;
  private readonly runs: Counter;

  constructor({ metrics, neighbours }: ServiceContext) {
    this.commits = metrics.durations('hookwell_commit_duration_seconds');
    this.receipts = metrics.counter('hookwell_receipts_total', RESULTS);
    this.runs = metrics.counter('hookwell_run_changes_total', ['retrying', 'succeeded', 'failed', 'cancelled']);
    neighbours.events.on(LEDGER_COMMITTED, (entries: LedgerEntry[]) => this.count(entries));
  }

  private count(entries: readonly LedgerEntry[]): void {
    for (const { event } of entries) {
      if (event.type === 'hookwell.evidence') for (const { result } of event.data.receipts) this.receipts.add(result);
      else if (event.type === 'hookwell.receipt') this.runs.add(event.data.receipt.run_status ?? 'none');
    }
  }
}
