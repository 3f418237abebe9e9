import type { Provider } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { Bodies } from '#libs/bodies';
import { placeOfRun } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { Database, lines } from '#libs/postgres';
import type { Logger } from '#libs/runtime';
import { readTracedEvents, type Step, type TracedEvent, Tracer } from '#libs/tracing';
import { evidenceIn } from '../runs/rows.js';
import type { Demand, Leased } from './claim.js';
import { RunEvents } from './events.js';
import { type Changed, list } from './fragments.js';
import { type Change, type LeasedRun, Queue } from './queue.js';
import type { Rules } from './rules.js';
import type { AttemptNote, Ending, Settler, StoredAttempt } from './settle.js';
import { Wakeups } from './wakeups.js';

const MAX_REMEMBERED = 20_000;

/** Past this many waiting look-ups, spans are dropped. */
const MAX_LOOKUPS = 100;

const LAST_ATTEMPTS = `
  SELECT run_id AS "runId", replay_of AS "replayOf", evidence, history[cardinality(history)] AS last
  FROM dispatch.all_runs WHERE run_id = ANY (${list('$1')}) AND cardinality(history) > 0`;

interface LastAttempt {
  runId: string;
  replayOf: string | null;
  /** The `Evidence` and the last `StoredAttempt`, in JSON. */
  evidence: string;
  last: string;
}

/** What is known of an attempt when it begins. */
interface Begun extends TracedEvent {
  runId: string;
  attempt: number;
  replayOf: string | null;
  startMs: number;
}

function keyOf({ runId, attempt }: Pick<Begun, 'runId' | 'attempt'>): string {
  return `${runId} ${attempt}`;
}

/** A note's `error` is in Hookwell's own words. Its `reply` and `sent` stay out. */
function attemptStep(
  begun: Begun,
  endMs: number,
  note: AttemptNote,
  { workspaceId, routineId, status }: Changed,
): Step {
  const hasFailed = note.status === 'failed' || note.status === 'expired';
  return {
    name: 'attempt',
    kind: 'client',
    key: keyOf(begun),
    startMs: begun.startMs,
    endMs: note.duration_ms === undefined ? endMs : begun.startMs + note.duration_ms,
    error: hasFailed ? (note.error ?? '') : undefined,
    attributes: {
      'hookwell.workspace_id': workspaceId,
      'hookwell.routine_id': routineId,
      'hookwell.run_id': begun.runId,
      'hookwell.replay_of': begun.replayOf,
      'hookwell.attempt': begun.attempt,
      'hookwell.attempt_status': note.status,
      'hookwell.run_status': status,
      'http.response.status_code': note.http_status,
    },
  };
}

/** The queue where tracing is on: each attempt is a span from its claim to its end, and its handler gets its context. */
class TracedQueue extends Queue {
  /** The attempts that began in this replica, by lease. */
  private readonly begun = new LRUCache<string, Begun>({ max: MAX_REMEMBERED });
  private readonly lookups = pLimit(1);

  constructor(
    private readonly tools: { tracer: Tracer; bodies: Bodies; database: Database; logger: Logger },
    ...queue: ConstructorParameters<typeof Queue>
  ) {
    super(...queue);
  }

  override async claim(workspaceId: string, rules: Rules, demand: Demand): Promise<Leased<LeasedRun>> {
    const leased = await super.claim(workspaceId, rules, demand);
    const startMs = Date.now();
    for (const run of leased.runs) {
      const { run_id: runId, attempt, replay_of: replayOf, stored } = run;
      const { evidenceId } = placeOfRun(runId);
      const begun = { evidenceId, traceparent: stored.headers.traceparent, runId, attempt, replayOf, startMs };
      this.begun.set(run.lease, begun);
      run.stored = { ...stored, headers: this.tools.tracer.headersFor(evidenceId, stored.headers, keyOf(begun)) };
    }
    return leased;
  }

  override async settle(endings: readonly Ending[], by: Settler): Promise<Changed[]> {
    const endMs = Date.now();
    const changed = await super.settle(endings, by);
    const byRun = new Map(endings.map((ending) => [ending.runId, ending]));
    for (const group of changed) {
      const begunElsewhere: string[] = [];
      for (const runId of group.runIds) {
        const { lease, note } = byRun.get(runId)!;
        const begun = this.begun.get(lease);
        this.begun.delete(lease);
        if (begun) this.tools.tracer.record(begun, attemptStep(begun, endMs, note, group));
        else begunElsewhere.push(runId);
      }
      this.traceFromHistory({ ...group, runIds: begunElsewhere });
    }
    return changed;
  }

  override async change(change: Change): Promise<Changed[]> {
    const changed = await super.change(change);
    if (change.kind === 'lapse') for (const group of changed) this.traceFromHistory(group);
    return changed;
  }

  /** For attempts whose start this replica may not have seen. The caller does not wait for it. */
  private traceFromHistory(group: Changed): void {
    if (group.runIds.length === 0 || this.lookups.pendingCount >= MAX_LOOKUPS) return;
    const { tracer, bodies, database, logger } = this.tools;
    this.lookups(async () => {
      const rows = await database.query<LastAttempt>(LAST_ATTEMPTS, [lines(group.runIds)]);
      const { workspaceId } = group;
      const stored = rows.map((row) => {
        const { evidence_id: evidenceId, body_bytes: bodyBytes } = evidenceIn(row.runId, row.evidence);
        return { workspaceId, evidenceId, bodyBytes };
      });
      const events = await readTracedEvents(bodies, stored);
      rows.forEach(({ runId, replayOf, last }, index) => {
        const [attempt, endMs, runningForMs, note] = JSON.parse(last) as StoredAttempt;
        const begun = { ...events[index]!, runId, attempt, replayOf, startMs: endMs - runningForMs };
        tracer.record(begun, attemptStep(begun, endMs, note, group));
      });
    }).catch((err: unknown) => logger.debug({ err }, 'attempts could not be traced'));
  }
}

export const queueProvider: Provider = {
  provide: Queue,
  inject: [Tracer, Bodies, ServiceContext, Database, RunEvents, Wakeups],
  useFactory: (
    tracer: Tracer | null,
    bodies: Bodies,
    { logger }: ServiceContext,
    ...queue: ConstructorParameters<typeof Queue>
  ) => (tracer ? new TracedQueue({ tracer, bodies, database: queue[0], logger }, ...queue) : new Queue(...queue)),
};
