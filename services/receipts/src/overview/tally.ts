import type { LedgerEntry } from '#libs/ledger';
import { MINUTE_MS, type Receipt } from '#libs/model';

/** The subject that stands for a whole workspace. Any other is a connection's or a routine's id. */
export const WHOLE_WORKSPACE = '';

/** What one subject did in one minute. */
export interface Tally {
  workspace_id: string;
  subject: string;
  minute: number;
  admitted: number;
  ignored: number;
  failed: number;
  /** Runs that succeeded, with the sum and the greatest of their times from arrival. */
  delivered: number;
  delivery_ms: number;
  slowest_ms: number;
}

const NOTHING = { admitted: 0, ignored: 0, failed: 0, delivered: 0, delivery_ms: 0, slowest_ms: 0 };

export function minuteOf(ms: number): number {
  return Math.floor(ms / MINUTE_MS);
}

/** Neighbouring entries nearly always share their times, and parsing one is slow. */
function cachingParser(): (time: string) => number {
  let [last, ms] = ['', 0];
  return (time) => {
    if (time !== last) [last, ms] = [time, Date.parse(time)];
    return ms;
  };
}

/** The tallies of one workspace in one minute. */
class Minute {
  readonly bySubject = new Map<string, Tally>();

  constructor(
    readonly workspaceId: string,
    readonly minute: number,
  ) {}

  addEvent(subject: string | null, ignored: boolean): void {
    if (subject === null) return;
    const row = this.of(subject);
    row.admitted++;
    if (ignored) row.ignored++;
  }

  /** `deliveryMs` is null for a run that failed. */
  addRun(subject: string | null, deliveryMs: number | null): void {
    if (subject === null) return;
    const row = this.of(subject);
    if (deliveryMs === null) row.failed++;
    else {
      row.delivered++;
      row.delivery_ms += deliveryMs;
      row.slowest_ms = Math.max(row.slowest_ms, deliveryMs);
    }
  }

  private of(subject: string): Tally {
    let row = this.bySubject.get(subject);
    if (!row)
      this.bySubject.set(subject, (row = { workspace_id: this.workspaceId, subject, minute: this.minute, ...NOTHING }));
    return row;
  }
}

/** A replay keeps the arrival time of the event that it repeats, so it says nothing of the time to deliver. */
function isCountedEnd({ run_status, replay_of }: Receipt): boolean {
  return run_status === 'failed' || (run_status === 'succeeded' && !replay_of);
}

/** Counts each entry for its workspace, its source and its routines. It allocates nothing for an entry. */
export function tally(entries: readonly LedgerEntry[]): Tally[] {
  const minutes = new Map<string, Minute>();
  const [timeOf, arrivalOf] = [cachingParser(), cachingParser()];
  let current: Minute | undefined;
  for (const { workspaceId, event } of entries) {
    if (event.type === 'hookwell.config') continue;
    if (event.type === 'hookwell.receipt' && !isCountedEnd(event.data.receipt)) continue;
    const atMs = timeOf(event.time);
    const minute = minuteOf(atMs);
    if (minute !== current?.minute || workspaceId !== current.workspaceId) {
      const key = `${workspaceId} ${minute}`;
      current = minutes.get(key) ?? new Minute(workspaceId, minute);
      minutes.set(key, current);
    }
    if (event.type === 'hookwell.evidence') {
      let ignoredByAll = true;
      for (const { routine_id, result } of event.data.receipts) {
        current.addEvent(routine_id, result === 'ignored');
        ignoredByAll &&= result === 'ignored';
      }
      current.addEvent(event.data.evidence.connection_id, ignoredByAll);
      current.addEvent(WHOLE_WORKSPACE, ignoredByAll);
    } else {
      const { routine_id, connection_id, run_status, occurred_at } = event.data.receipt;
      const deliveryMs = run_status === 'failed' ? null : Math.max(0, atMs - arrivalOf(occurred_at));
      current.addRun(routine_id, deliveryMs);
      current.addRun(connection_id, deliveryMs);
      current.addRun(WHOLE_WORKSPACE, deliveryMs);
    }
  }
  return [...minutes.values()].flatMap(({ bySubject }) => [...bySubject.values()]);
}
