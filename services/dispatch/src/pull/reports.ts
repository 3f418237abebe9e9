import { Injectable } from '@nestjs/common';
import type { Outcome } from '#libs/api/documents';
import { Snapshot } from '#libs/config';
import { type RunStatus, SECOND_MS } from '#libs/model';
import { Database } from '#libs/postgres';
import { afterFailure } from '../sender/retries.js';
import { Batcher, type Statuses } from '../queue/batcher.js';
import { RunEvents } from '../queue/events.js';
import { type Changed, countOf } from '../queue/fragments.js';
import { Queue } from '../queue/queue.js';
import { isLimited, type Rules } from '../queue/rules.js';
import { type Ending, failuresOf, type Renewal, settledBefore } from '../queue/settle.js';
import { Wakeups } from '../queue/wakeups.js';
import { Replies } from '../runs/replies.js';

const LEASE = /^[\w-]{1,64}$/;

type Report = Outcome & { run_id: string };

/** Workers' outcomes. Those that arrive together share a statement and a sync. */
@Injectable()
export class Reports {
  private readonly renewals = new Batcher<Renewal>((renewals) =>
    this.queue.change({ kind: 'renew', renewals, by: 'worker' }),
  );
  private readonly endings = new Batcher<Ending>((endings) => this.settle(endings));

  constructor(
    private readonly database: Database,
    private readonly events: RunEvents,
    private readonly queue: Queue,
    private readonly replies: Replies,
    private readonly snapshot: Snapshot,
    private readonly wakeups: Wakeups,
  ) {}

  /** Gives the status of each run afterwards, or undefined where the lease was no longer the worker's. */
  async report(workspaceId: string, reports: readonly Report[]): Promise<(RunStatus | undefined)[]> {
    const replies: (string | undefined)[] = [];
    for (const { run_id, status, detail } of reports)
      replies.push(detail && status !== 'running' ? await this.replies.seal(run_id, Buffer.from(detail)) : undefined);
    const written = await Promise.all(reports.map((report, index) => this.write(workspaceId, report, replies[index])));
    return reports.map(({ run_id }, index) => written[index]?.get(run_id));
  }

  /** By its event, which outlasts the run's row: a deleted routine's worker must hear that its lease is lost. */
  async hasRun(workspaceId: string, runId: string): Promise<boolean> {
    const [event] = await this.events.read(workspaceId, [{ run_id: runId }]);
    return event !== undefined;
  }

  private write(workspaceId: string, report: Report, reply: string | undefined): Promise<Statuses | undefined> {
    const { run_id: runId, lease, status, lease_s } = report;
    if (!LEASE.test(lease)) return Promise.resolve(undefined);
    if (status === 'running')
      return this.renewals.add({ workspaceId, runId, lease, leaseMs: lease_s ? lease_s * SECOND_MS : undefined });
    if (status === 'retrying') {
      const note = { status: 'expired', error: 'the worker gave the run back', reply } as const;
      return this.endings.add({ workspaceId, runId, lease, note, next: { run: 'returned', delayMs: 0 } });
    }
    return this.endings.add({ workspaceId, runId, lease, note: { status, reply }, next: { run: status } });
  }

  private async settle(endings: Ending[]): Promise<Changed[]> {
    await this.scheduleRetries(endings.filter(({ next }) => next.run === 'failed'));
    const settled = await this.queue.settle(endings, 'worker');
    const offering = settled.filter(({ workspaceId, routineId, status }) => {
      const rules = this.rulesOf(workspaceId, routineId);
      return status === 'retrying' || (rules && isLimited(rules));
    });
    this.wakeups.call(offering);
    const isAll = countOf(settled) === endings.length;
    return isAll ? settled : settled.concat(await settledBefore(this.database, endings));
  }

  /** A worker's `failed` is final, unless the routine's target has retry delays left. */
  private async scheduleRetries(failed: Ending[]): Promise<void> {
    if (failed.length === 0) return;
    const runs = await failuresOf(this.database, failed);
    for (const ending of failed) {
      const run = runs.get(ending.runId);
      const target = run && this.rulesOf(ending.workspaceId, run.routine_id)?.target;
      const delaysS = (target?.type === 'pull' && target.retry_delays_s) || [];
      const failure = { failures: run?.failures ?? 0, failingForMs: 0, blamesTarget: false };
      ending.next = afterFailure(delaysS, failure, Math.random());
    }
  }

  private rulesOf(workspaceId: string, routineId: string): Rules | undefined {
    return this.snapshot.current?.workspaces.get(workspaceId)?.routines.get(routineId);
  }
}
