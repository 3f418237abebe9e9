import { Injectable } from '@nestjs/common';
import type { RunSelection } from '#libs/api/documents';
import type { WorkspaceConfiguration } from '#libs/config';
import { type Evidence, placeOfRun, type Receipt, type RunStatus } from '#libs/model';
import { Database } from '#libs/postgres';
import { Archive, type Step, type StoredEvent } from '../archive/archive.js';
import { fits, isIn, placeOf, type Span } from '../archive/selection.js';
import { unpack } from '../queue/unpack.js';
import { Wakeups } from '../queue/wakeups.js';
import { factOf, readRuns, RUN_COLUMNS, type RunRow } from '../runs/rows.js';

const PAGE_RUNS = 2000;

export interface Selected {
  receipt: Receipt;
  evidence: Evidence;
}

export interface Scope {
  workspace: WorkspaceConfiguration;
  selection: RunSelection;
  /** The statuses that the operation applies to. */
  statuses: readonly RunStatus[];
}

function runsOf(events: readonly StoredEvent[]): Selected[] {
  return events.flatMap(({ evidence, receipts }) => receipts.map((receipt) => ({ receipt, evidence })));
}

/** Finds the runs that a bulk request means, oldest first, a bounded step at a time. */
@Injectable()
export class Selector {
  constructor(
    private readonly database: Database,
    private readonly archive: Archive,
    private readonly wakeups: Wakeups,
  ) {}

  async step({ workspace, selection, statuses }: Scope, span: Span): Promise<Step<Selected>> {
    const wanted = statuses.filter((status) => (selection.run_status ?? status) === status);
    const runIds = selection.run_ids && new Set(selection.run_ids);
    const { items, last } = await this.candidates({ workspace, selection, statuses: wanted }, span);
    const isMeant = ({ receipt }: Selected): boolean =>
      receipt.run_id !== null &&
      // It is still listed, but its body has gone.
      receipt.reason !== 'expired' &&
      wanted.includes(receipt.run_status!) &&
      workspace.routines.has(receipt.routine_id!) &&
      (runIds?.has(receipt.run_id) ?? true) &&
      isIn(span, receipt.run_id) &&
      fits(selection, receipt);
    return { items: items.filter(isMeant), last };
  }

  /** Only the archive knows the runs that went straight to the stream. The rows are much quicker to go through. */
  private async candidates(scope: Scope, span: Span): Promise<Step<Selected>> {
    const { workspace, selection, statuses } = scope;
    const { run_ids } = selection;
    if (statuses.includes('published')) {
      const evidenceIds = run_ids?.map((runId) => placeOfRun(runId).evidenceId);
      const { items, last } = evidenceIds
        ? { items: await this.archive.byId(workspace, evidenceIds), last: undefined }
        : await this.archive.step(workspace, span, 'ASC');
      return { items: runsOf(items), last };
    }
    this.wakeups.call(await unpack(this.database, 'workspace', workspace.id), 'revisions');
    if (!run_ids) return this.rows(scope, span);
    const rows = await readRuns(this.database, run_ids);
    return { items: rows.filter((row) => row.workspace_id === workspace.id).map(factOf), last: undefined };
  }

  /** The page's last row comes whether or not it fits, to say where the page ended. */
  private async rows({ workspace, selection, statuses }: Scope, span: Span): Promise<Step<Selected>> {
    const rows = await this.database.query<RunRow>(
      `WITH page AS (
         SELECT run_id, routine_id, status FROM dispatch.runs WHERE workspace_id = $1 AND run_id > $2 AND run_id < $3
         ORDER BY workspace_id, run_id LIMIT ${PAGE_RUNS}
       )
       SELECT ${RUN_COLUMNS} FROM dispatch.runs WHERE run_id = ANY (ARRAY(
         SELECT run_id FROM page WHERE status = ANY ($4) AND routine_id = coalesce($5, routine_id)
         UNION ALL SELECT max(run_id) FROM page
       )) ORDER BY run_id`,
      [workspace.id, `run_${span.after}`, `run_${span.before}`, statuses, selection.routine_id],
    );
    const last = rows.at(-1);
    return { items: rows.map(factOf), last: last && placeOf(last.run_id) };
  }
}
