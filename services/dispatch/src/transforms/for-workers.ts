import { Injectable } from '@nestjs/common';
import type { RoutineEntity } from '#libs/config';
import { Database } from '#libs/postgres';
import type { Message } from '#libs/targets/attempts';
import { Transformer, type TransformResult } from '#libs/transforms';
import { type LeasedRun, Queue } from '../queue/queue.js';
import { type Ending, type Held, noteSent } from '../queue/settle.js';
import { Wakeups } from '../queue/wakeups.js';
import { Replies } from '../runs/replies.js';
import { messageOf, outcomeOf, startTransform } from './attempts.js';

/** After its first run, a claim takes only so long and so many bytes of results. It gives the other runs back. */
const CLAIM_MS = 1000;
const CLAIM_BYTES = 16 * 2 ** 20;

export type TransformedRun = LeasedRun & { transformed?: Message };

/** Transforms the runs that a worker has leased, and ends those that give it nothing to do. */
@Injectable()
export class WorkerTransforms {
  /** The versions of routines whose last claim was slow or large. */
  private readonly costly = new WeakSet<RoutineEntity>();

  constructor(
    private readonly database: Database,
    private readonly queue: Queue,
    private readonly replies: Replies,
    private readonly transformer: Transformer,
    private readonly wakeups: Wakeups,
  ) {}

  /** Such a routine's runs are best leased one at a time, so that none has to be given back. */
  isCostly(routine: RoutineEntity): boolean {
    return this.costly.has(routine);
  }

  async apply(workspaceId: string, routine: RoutineEntity, runs: LeasedRun[]): Promise<TransformedRun[]> {
    const results = await this.resultsOf(workspaceId, routine, runs);
    const given: TransformedRun[] = [];
    const notes: (Held & { sent: string })[] = [];
    const endings: Ending[] = [];
    for (const [index, run] of runs.entries()) {
      const [result, held] = [results[index], { workspaceId, runId: run.run_id, lease: run.lease }];
      if (result?.status === 'transformed') {
        const transformed = messageOf(result.value);
        const { headers, body } = transformed;
        given.push(Object.assign(run, { transformed }));
        notes.push({
          ...held,
          sent: await this.replies.sealSent(run.run_id, { method: null, url: null, headers, body }),
        });
        continue;
      }
      const { error, reply } = outcomeOf(result);
      const note = { error, reply: await this.replies.seal(run.run_id, reply) };
      endings.push({
        ...held,
        note: { status: result?.status ?? 'expired', ...note },
        next: result ? { run: result.status } : { run: 'returned', delayMs: 0 },
      });
    }
    if (endings.length > 0) this.wakeups.call(await this.queue.settle(endings, 'sender'));
    // A run whose lease ran out while it waited for its transform is no longer this worker's.
    const leased = await noteSent(this.database, notes);
    return given.filter(({ run_id }) => leased.has(run_id));
  }

  private async resultsOf(
    workspaceId: string,
    routine: RoutineEntity,
    runs: LeasedRun[],
  ): Promise<(TransformResult | undefined)[]> {
    const pending = runs.map((run) => startTransform(this.transformer, workspaceId, routine, run));
    const withdraw = (): void => pending.slice(1).forEach((each) => each.withdraw());
    const startedAtMs = performance.now();
    const results: (TransformResult | undefined)[] = [];
    let timer: NodeJS.Timeout | undefined;
    let bytes = 0;
    for (const each of pending) {
      const result = await each.result;
      results.push(result);
      timer ??= setTimeout(withdraw, CLAIM_MS);
      if (result?.status === 'transformed' && (bytes += result.value.body.length) > CLAIM_BYTES) withdraw();
    }
    clearTimeout(timer);
    if (bytes > CLAIM_BYTES || performance.now() - startedAtMs > CLAIM_MS) this.costly.add(routine);
    else this.costly.delete(routine);
    return results;
  }
}
