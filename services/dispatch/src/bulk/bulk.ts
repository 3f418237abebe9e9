import { Injectable } from '@nestjs/common';
import type { Counted } from '#libs/api';
import type { Backfill, Period, RunSelection } from '#libs/api/documents';
import type { RoutineEntity, WorkspaceConfiguration } from '#libs/config';
import { type Evidence, listensTo, placeOfRun, refuse, type RoutedEvent, RUN_STATUSES } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { Database, type Sql } from '#libs/postgres';
import { found, orRefuse, Refused } from '#libs/rest';
import { matchInThread, matchQuickly } from '#libs/runtime';
import { Archive, type Step, type StoredEvent } from '../archive/archive.js';
import { beyond, cursorAt, hasFilter, type Span, spanOf } from '../archive/selection.js';
import { dataOf } from '../queue/events.js';
import { countOf, lock } from '../queue/fragments.js';
import { Queue } from '../queue/queue.js';
import { type Cause, Wakeups } from '../queue/wakeups.js';
import { runsOfEvidence } from '../runs/rows.js';
import { type LaterRun, withRunIds } from './new-runs.js';
import { type Scope, type Selected, Selector } from './selector.js';

/** Well within the time-outs of clients and proxies. */
const REQUEST_MS = 20_000;

/** Gives how many runs it has changed or made. */
type Act<Item> = (items: Item[]) => Promise<number>;

function idsOf(runs: readonly Selected[]): string[] {
  return runs.map(({ receipt }) => receipt.run_id!);
}

/** An event is replayed once for each routine, however many of its runs there fit. A step holds all of an event's runs. */
function oncePerEvent(runs: readonly Selected[]): Selected[] {
  const seen = new Set<string>();
  return runs.filter(({ receipt }) => {
    const key = `${receipt.evidence_id} ${receipt.routine_id}`;
    return !seen.has(key) && seen.add(key);
  });
}

function isWithoutRun(routine: RoutineEntity, { evidence, receipts }: StoredEvent): boolean {
  const { routine_id } = routine;
  if (evidence.routine_id === null ? !listensTo(routine, evidence) : evidence.routine_id !== routine_id) return false;
  const own = receipts.filter((receipt) => receipt.routine_id === routine_id);
  if (own.some(({ run_id }) => run_id !== null)) return false;
  // A test event was made for the one routine that has its receipt.
  return evidence.trust !== 'test' || own.length > 0;
}

function routed(routine: RoutineEntity, { evidence, stored }: StoredEvent): RoutedEvent {
  const data = routine.filters.length > 0 ? dataOf(evidence, stored) : undefined;
  return { eventType: evidence.event_type, data, body: stored.body, headers: stored.headers, query: stored.query };
}

/** The events that the routine would take, even if it is paused, and for which it has no run. */
async function missedAmong(workspaceId: string, routine: RoutineEntity, all: StoredEvent[]): Promise<Evidence[]> {
  const routines = [{ ...routine, active: true }];
  const missed: Evidence[] = [];
  for (const stored of all.filter((each) => isWithoutRun(routine, each))) {
    const event = routed(routine, stored);
    const [matched] =
      matchQuickly(routines, event, all.length) ??
      (await matchInThread(workspaceId, { routines, events: [event] }))[0]!;
    if (matched!.result === 'started') missed.push(stored.evidence);
  }
  return missed;
}

/** Retry, cancel, replay and backfill. Each commits step by step, so a large one holds no lock for long. */
@Injectable()
export class Bulk {
  constructor(
    private readonly database: Database,
    private readonly archive: Archive,
    private readonly queue: Queue,
    private readonly selector: Selector,
    private readonly wakeups: Wakeups,
    private readonly context: ServiceContext,
  ) {}

  retry(workspace: WorkspaceConfiguration, selection: RunSelection): Promise<Counted> {
    const next = this.selecting({ workspace, selection, statuses: ['failed', 'cancelled', 'retrying'] });
    return this.scan(selection, next, async (runs) =>
      countOf(await this.queue.change({ kind: 'retry', runIds: idsOf(runs) })),
    );
  }

  cancel(workspace: WorkspaceConfiguration, selection: RunSelection): Promise<Counted> {
    const next = this.selecting({ workspace, selection, statuses: ['queued', 'running', 'retrying'] });
    return this.scan(selection, next, async (runs) =>
      countOf(await this.queue.change({ kind: 'cancel', runIds: idsOf(runs) })),
    );
  }

  replay(workspace: WorkspaceConfiguration, selection: RunSelection): Promise<Counted> {
    const next = this.selecting({ workspace, selection, statuses: RUN_STATUSES }, oncePerEvent);
    const replay: Act<Selected> = (runs) =>
      this.add('retry', () =>
        runs.map(({ receipt, evidence }) => ({
          workspaceId: workspace.id,
          routineId: receipt.routine_id!,
          evidence,
          replayOf: receipt.run_id!,
        })),
      );
    return this.scan(selection, next, replay);
  }

  backfill(workspace: WorkspaceConfiguration, request: Backfill): Promise<Counted> {
    const routine = found(workspace.routines.get(request.routine_id), 'routine');
    if (!routine.active && !request.dry_run) {
      throw new Refused(refuse('conflict', 'the routine is paused, so no event matches it; set active first'));
    }
    const next = async (span: Span): Promise<Step<Evidence>> => {
      const { items, last } = await this.archive.step(workspace, span, 'ASC');
      return { items: await missedAmong(workspace.id, routine, items), last };
    };
    const at = { workspaceId: workspace.id, routineId: routine.routine_id };
    // Looks again under a lock, so that two requests at once make each run once.
    const fill: Act<Evidence> = (missed) =>
      this.add('runs', async (sql) => {
        await lock(sql, `backfill ${at.routineId}`);
        const rows = await runsOfEvidence(
          sql,
          missed.map(({ evidence_id }) => evidence_id),
        );
        const own = rows.filter((row) => row.routine_id === at.routineId);
        const had = new Set(own.map((row) => placeOfRun(row.run_id).evidenceId));
        return missed.flatMap((evidence) => (had.has(evidence.evidence_id) ? [] : { ...at, evidence }));
      });
    return this.scan(request, next, fill);
  }

  /** Queues the runs that `choose` gives, in one transaction with it. */
  private async add(cause: Cause, choose: (sql: Sql) => LaterRun[] | Promise<LaterRun[]>): Promise<number> {
    const added = await this.database.transaction(async (sql) => {
      const runs = await withRunIds(sql, await choose(sql));
      await this.queue.enqueue(sql, runs, 'request');
      return runs;
    });
    this.wakeups.call(added, cause);
    return added.length;
  }

  private selecting(
    scope: Scope,
    keep: (runs: Selected[]) => Selected[] = (runs) => runs,
  ): (span: Span) => Promise<Step<Selected>> {
    const { run_ids, since, before } = scope.selection;
    if (!run_ids && !since && !before && !hasFilter(scope.selection)) {
      throw new Refused(refuse('invalid', 'give run_ids, or at least one filter such as routine_id or since'));
    }
    return async (span) => {
      const { items, last } = await this.selector.step(scope, span);
      return { items: keep(items), last };
    };
  }

  private async scan<Item>(
    request: Period & { dry_run?: boolean },
    next: (span: Span) => Promise<Step<Item>>,
    act: Act<Item>,
  ): Promise<Counted> {
    const untilMs = performance.now() + REQUEST_MS;
    let count = 0;
    for (let span = orRefuse(spanOf(request, 'ASC', await this.archive.endMs())); ;) {
      const { items, last } = await next(span);
      count += request.dry_run || items.length === 0 ? items.length : await act(items);
      if (last === undefined || performance.now() > untilMs || this.context.closing.signal.aborted) {
        return { count, next_cursor: cursorAt(last) };
      }
      span = beyond(span, last, 'ASC');
    }
  }
}
