import { EventEmitter } from 'node:events';
import { Injectable } from '@nestjs/common';
import { Database, type Sql } from '#libs/postgres';
import {
  cancelRuns,
  expireNamedRuns,
  expireRuns,
  publishRuns,
  recordRunning,
  removeRuns,
  resumeStalled,
  retryRuns,
} from './changes.js';
import { type Demand, type Holder, type Leased, type LeasedRow, leaseRuns } from './claim.js';
import { delayRuns, newRuns } from './delay.js';
import { insertRuns, type NewRun, type Origin } from './enqueue.js';
import { type RunEvent, RunEvents } from './events.js';
import { type Changed, countOf, lock } from './fragments.js';
import { clearOldKeys, keylessRuns, setOrderKeys, unblock } from './order.js';
import { groupingBy, type Grouping, isLimited, isStopped, orderOf, type Rules, waitMsOf } from './rules.js';
import { type Ending, lapsedLeases, type Renewal, renewLeases, type Settler, settleRuns } from './settle.js';
import { type Cause, Wakeups } from './wakeups.js';

/** How often a run's lease may lapse. A worker may be dying of the run itself; a replica hardly ever is. */
const MAX_EXPIRIES = { worker: 5, sender: 25 };

/** How many pages of runs one call prepares. If none can go by then, a wake-up has the caller come again. */
const MAX_PAGES = 20;

const BODY_GONE = { status: 'failed', error: 'the body is no longer stored' } as const;
const LAPSED = { status: 'expired', error: 'the lease ran out' } as const;

export type LeasedRun = LeasedRow & RunEvent;

/** Those that name no runs take one bounded step, so repeat them until they change nothing. */
export type Change =
  | { kind: 'renew'; renewals: readonly Renewal[]; by: Holder }
  | { kind: 'cancel' | 'retry' | 'expire named'; runIds: readonly string[] }
  | { kind: 'expire'; beforeId: string }
  | { kind: 'resume' | 'remove'; routineId: string }
  | { kind: 'record running'; routineIds: readonly string[] }
  | { kind: 'lapse' | 'delay' | 'publish'; workspaceId: string; rules: Rules };

/** Whom each change wakes. */
const CAUSES: Partial<Record<Change['kind'], Cause>> = {
  cancel: 'runs',
  retry: 'retry',
  expire: 'runs',
  'expire named': 'runs',
  lapse: 'runs',
  publish: 'revisions',
  'record running': 'revisions',
};

/**
 * The runs that have not ended, one row each. Every statement takes a batch of them, and commits their new revisions
 * to the outbox with it. Any replica may call any operation at any time.
 */
@Injectable()
export class Queue {
  /** What this replica has done, for the upkeep that follows from it. */
  readonly activity = new EventEmitter<{ claimed: [routineId: string]; changed: [runs: number] }>();

  constructor(
    private readonly database: Database,
    private readonly events: RunEvents,
    private readonly wakeups: Wakeups,
  ) {}

  /** In the caller's transaction, who sends the wake-up once that is committed. */
  enqueue(sql: Sql, runs: readonly NewRun[], origin: Origin): Promise<void> {
    return insertRuns(sql, runs, origin);
  }

  /** Leases the runs that the routine's rules let go, with their events. */
  async claim(workspaceId: string, rules: Rules, demand: Demand): Promise<Leased<LeasedRun>> {
    const { runs: rows, nextBytes } = await this.lease(workspaceId, rules, demand);
    if (rows.length > 0) this.activity.emit('claimed', rules.routine_id);
    const events = await this.events.read(workspaceId, rows);
    const runs: LeasedRun[] = [];
    const gone: Ending[] = [];
    rows.forEach((row, index) => {
      const event = events[index];
      if (event) runs.push(Object.assign(row, event));
      else gone.push({ workspaceId, runId: row.run_id, lease: row.lease, note: BODY_GONE, next: { run: 'failed' } });
    });
    if (gone.length > 0) this.wakeups.call(await settleRuns(this.database, gone, 'sender'));
    return { runs, nextBytes };
  }

  /** Ends attempts, and gives the runs whose lease still counted. */
  async settle(endings: readonly Ending[], by: Settler): Promise<Changed[]> {
    const changed = await settleRuns(this.database, endings, by);
    this.activity.emit('changed', countOf(changed));
    this.wakeups.call(changed, 'revisions');
    return changed;
  }

  /** Everything else that happens to runs. */
  async change(change: Change): Promise<Changed[]> {
    const changed = await this.apply(change);
    this.activity.emit('changed', countOf(changed));
    const cause = CAUSES[change.kind];
    if (cause) this.wakeups.call(changed, cause);
    return changed;
  }

  private async apply(change: Change): Promise<Changed[]> {
    const { database } = this;
    switch (change.kind) {
      case 'renew':
        return renewLeases(database, change.renewals, change.by);
      case 'cancel':
        return cancelRuns(database, change.runIds);
      case 'retry':
        return retryRuns(database, change.runIds);
      case 'expire':
        return expireRuns(database, change.beforeId);
      case 'expire named':
        return expireNamedRuns(database, change.runIds);
      case 'resume':
        return resumeStalled(database, change.routineId);
      case 'remove':
        return removeRuns(database, change.routineId);
      case 'record running':
        return recordRunning(database, change.routineIds);
      case 'lapse':
        return this.lapse(change.rules);
      case 'delay':
        return (await this.delayPage(change.workspaceId, change.rules)) ?? [];
      case 'publish':
        return this.publish(change.workspaceId, change.rules);
    }
  }

  private async lease(workspaceId: string, rules: Rules, demand: Demand): Promise<Leased> {
    const { database } = this;
    const routineId = rules.routine_id;
    const order = orderOf(rules);
    if (isStopped(rules)) return { runs: [], nextBytes: null };
    for (let page = 0; page < MAX_PAGES; page++) {
      if (waitMsOf(rules) > 0 && (await this.delayPage(workspaceId, rules))) continue;
      const keyed = order ? await this.keyPage(workspaceId, routineId, order) : 'none';
      if (keyed === 'unfinished') continue;
      const leased = isLimited(rules)
        ? await database.transaction(async (sql) => {
            await lock(sql, routineId);
            if (order) await unblock(sql, routineId);
            return leaseRuns(sql, rules, demand);
          })
        : await leaseRuns(database, rules, demand);
      if (leased.runs.length > 0 || leased.nextBytes !== null) return leased;
      const mayHaveMore = order ? keyed === 'new runs' : await clearOldKeys(database, routineId, undefined);
      if (!mayHaveMore) return leased;
    }
    this.wakeups.call([{ workspaceId, routineId }]);
    return { runs: [], nextBytes: null };
  }

  /** Gives order keys to one page of runs. No run may go while old keys, or tried runs without a key, may remain. */
  private async keyPage(
    workspaceId: string,
    routineId: string,
    order: Grouping,
  ): Promise<'unfinished' | 'new runs' | 'none'> {
    if (await clearOldKeys(this.database, routineId, order)) return 'unfinished';
    const runs = await keylessRuns(this.database, routineId);
    if (runs.length === 0) return 'none';
    await setOrderKeys(this.database, await this.events.keys(workspaceId, runs, order));
    return runs.at(-1)!.phase === 'new' ? 'new runs' : 'unfinished';
  }

  /** Delays one page of new runs, and gives those that a debounce has cancelled. Undefined if there was none to delay. */
  private async delayPage(workspaceId: string, rules: Rules): Promise<Changed[] | undefined> {
    const { routine_id: routineId, debounce } = rules;
    const waitMs = waitMsOf(rules);
    const runs = waitMs > 0 ? await newRuns(this.database, routineId) : [];
    if (runs.length === 0) return undefined;
    const keys = debounce
      ? await this.events.keys(workspaceId, runs, groupingBy(debounce.by))
      : new Map(runs.map(({ run_id }) => [run_id, run_id]));
    const cancelled = await this.database.transaction((sql) => delayRuns(sql, routineId, keys, waitMs));
    this.wakeups.call(cancelled, 'revisions');
    return cancelled;
  }

  /** Offers again, or fails, the runs whose holder has gone silent. */
  private async lapse({ routine_id, target }: Rules): Promise<Changed[]> {
    const maxExpiries = MAX_EXPIRIES[target.type === 'pull' ? 'worker' : 'sender'];
    const endings = (await lapsedLeases(this.database, routine_id)).map(({ expiries, ...held }): Ending => {
      const isSpent = expiries + 1 >= maxExpiries;
      return { ...held, note: LAPSED, next: isSpent ? { run: 'failed' } : { run: 'retry', delayMs: 0 } };
    });
    return settleRuns(this.database, endings, 'lapse');
  }

  private async publish(workspaceId: string, rules: Rules): Promise<Changed[]> {
    if (isStopped(rules)) return [];
    while (await this.delayPage(workspaceId, rules));
    while (await clearOldKeys(this.database, rules.routine_id, undefined));
    return publishRuns(this.database, rules);
  }
}
