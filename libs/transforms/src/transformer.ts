import { setImmediate } from 'node:timers/promises';
import { isLarge, limitsFor } from './limits.js';
import { Rotation } from './rotation.js';
import { Thread } from './thread.js';
import { failure, type TransformFailure, type TransformInput, type TransformResult } from './types.js';

/** How long a run may take on the quick thread before it is started again on the slow one. */
const QUICK_MS = 100;
const BATCH_RUNS = 128;
const BATCH_BYTES = 512 * 1024;

export interface Transform {
  workspaceId: string;
  /** The routine's id, or another name for work that takes its turns together. */
  owner: string;
  code: string;
}

export interface PendingTransform {
  /** Undefined if it was withdrawn, or its thread died. Neither is the transform's fault. Never rejects. */
  result: Promise<TransformResult | undefined>;
  withdraw: () => void;
}

interface Job {
  code: string;
  input: TransformInput | null;
  bytes: number;
  isWithdrawn: boolean;
  resolve: (result: TransformResult | undefined) => void;
}

/** One owner's jobs, oldest first. While there are any, it is in the rotation of exactly one tier. */
interface Backlog {
  key: string;
  workspaceId: string;
  jobs: Job[];
}

interface Tier {
  thread: Thread;
  rotation: Rotation<Backlog>;
  isBusy: boolean;
}

/** The first job, and those after it that fit in a batch with it. */
function batchOf(jobs: readonly Job[]): Job[] {
  let bytes = 0;
  const end = jobs.findIndex((job, index) => {
    bytes += job.bytes;
    return index > 0 && (index === BATCH_RUNS || bytes > BATCH_BYTES || job.code !== jobs[0]!.code);
  });
  return jobs.slice(0, end < 0 ? undefined : end);
}

/** Only what a transform sees. The body is copied, since a thread would get the whole buffer that it is a part of. */
function forThread({ evidence, body, headers, query }: TransformInput): TransformInput {
  const { evidence_id, delivery_id, event_type, received_at, routine_id, signature_profile } = evidence;
  return {
    evidence: { evidence_id, delivery_id, event_type, received_at, routine_id, signature_profile },
    body: new Uint8Array(body),
    headers,
    query,
  };
}

/**
 * Runs transforms on two threads, each started when first needed. An owner whose run is slow moves to the second, with
 * all its jobs, until it is quick again. So endless loops use up their time there, and the other transforms go on.
 */
export class Transformer {
  private readonly backlogs = new Map<string, Backlog>();
  private readonly quick: Tier;
  private readonly slow: Tier;
  private isClosed = false;

  constructor(private readonly onThreadError: (error: unknown) => void) {
    const tier = (): Tier => ({ thread: new Thread(), rotation: new Rotation(), isBusy: false });
    [this.quick, this.slow] = [tier(), tier()];
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([this.quick.thread.stop(), this.slow.thread.stop()]);
  }

  /** Why the code cannot be loaded: a syntax error, say, or no exported function. */
  async check(workspaceId: string, code: string): Promise<TransformFailure | undefined> {
    const result = await this.run({ workspaceId, owner: 'check', code }, null).result;
    if (!result) throw new Error('the transform could not be checked');
    return result.status === 'failed' ? result : undefined;
  }

  run({ workspaceId, owner, code }: Transform, input: TransformInput | null): PendingTransform {
    let job: Job;
    const result = new Promise<TransformResult | undefined>((resolve) => {
      job = { code, input, bytes: input?.body.length ?? 0, isWithdrawn: false, resolve };
    });
    const key = `${workspaceId} ${owner}`;
    if (!this.backlogs.get(key)?.jobs.push(job!)) {
      const backlog = { key, workspaceId, jobs: [job!] };
      this.backlogs.set(key, backlog);
      this.place(backlog, false);
    }
    const withdraw = (): void => {
      job.isWithdrawn = true;
      job.resolve(undefined);
    };
    return { result, withdraw };
  }

  private place(backlog: Backlog, isSlow: boolean): void {
    const tier = isSlow || isLarge(backlog.jobs[0]!.bytes) ? this.slow : this.quick;
    tier.rotation.add(backlog);
    if (!tier.isBusy) void this.serve(tier);
  }

  private async serve(tier: Tier): Promise<void> {
    tier.isBusy = true;
    // The rest of a claim's runs join the first batch.
    await setImmediate();
    for (let backlog; (backlog = tier.rotation.first);) {
      const isSlow = await this.turn(tier, backlog);
      tier.rotation.endTurn(backlog);
      if (backlog.jobs.length > 0) this.place(backlog, isSlow);
      else this.backlogs.delete(backlog.key);
    }
    tier.isBusy = false;
  }

  /** Runs one batch, and says whether it was slow. Jobs that it did not reach stay in the backlog. */
  private async turn(tier: Tier, backlog: Backlog): Promise<boolean> {
    backlog.jobs = backlog.jobs.filter(({ isWithdrawn }) => !isWithdrawn);
    const jobs = batchOf(backlog.jobs);
    if (!jobs[0]) return false;
    const { timeMs, memoryBytes } = limitsFor(jobs[0].bytes);
    const startedAtMs = performance.now();
    let results: (TransformResult | undefined)[] = jobs.map(() => undefined);
    let isSlow = false;
    try {
      const inputs = jobs.map(({ input }) => input && forThread(input));
      const batch = { key: backlog.key, code: jobs[0].code, inputs, memoryBytes };
      const done = this.isClosed
        ? { results, timedOut: false }
        : await tier.thread.run({ ...batch, timeMs: tier === this.quick ? QUICK_MS : timeMs });
      results = done.results;
      if (done.timedOut && tier === this.slow) results.push(failure(`it passed the time limit of ${timeMs} ms`));
      isSlow = tier === this.quick ? done.timedOut : performance.now() - startedAtMs > QUICK_MS;
    } catch (error) {
      if (!this.isClosed) this.onThreadError(error);
    }
    backlog.jobs.splice(0, results.length).forEach((job, index) => job.resolve(results[index]));
    return isSlow;
  }
}
