import { Injectable } from '@nestjs/common';
import type { RunSelection } from '#libs/api/documents';
import type { WorkspaceConfiguration } from '#libs/config';
import { type Evidence, placeOfEvidence, placeOfRun, type Receipt, type RunStatus } from '#libs/model';
import { Database } from '#libs/postgres';
import { Archive, type Step, type StoredEvent } from '../archive/archive.js';
import { fits, isIn, placeOf, type Span } from '../archive/selection.js';
import { erasedRuns } from '../erasure/runs.js';
import { factOf, readRuns, RUN_COLUMNS, type RunRow } from '../runs/rows.js';

const PAGE_RUNS = 2000;

/** The run at which a page of the workspace's runs ends, or null if the span has no more than a page. */
const PAGE_END = `
  SELECT least(
    (SELECT run_id FROM dispatch.runs WHERE workspace_id = $1 AND run_id > $2 AND run_id < $3
      ORDER BY workspace_id, run_id OFFSET ${PAGE_RUNS} LIMIT 1),
    (SELECT run_id FROM dispatch.queue WHERE run_id > $2 AND run_id < $3 ORDER BY run_id OFFSET ${PAGE_RUNS} LIMIT 1)
  ) AS run_id`;

const PAGE = `
  SELECT ${RUN_COLUMNS} FROM dispatch.all_runs WHERE workspace_id = $1 AND run_id > $2 AND run_id < $3
    AND status = ANY ($4) AND routine_id = coalesce($5, routine_id) ORDER BY run_id`;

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
    const meant = items.filter(isMeant);
    const erased = await erasedRuns(
      this.database,
      meant.map(({ receipt }) => receipt.run_id!),
    );
    return { items: meant.filter(({ receipt }) => !erased.has(receipt.run_id!)), last };
  }

  /** Only the archive knows the runs that went straight to the stream. The rows are much quicker to go through. */
  private async candidates(scope: Scope, span: Span): Promise<Step<Selected>> {
    const { workspace, selection, statuses } = scope;
    const { run_ids } = selection;
    if (statuses.includes('published')) {
      if (run_ids) return { items: await this.archived(workspace, run_ids), last: undefined };
      const { items, last } = await this.archive.step(workspace, span, 'ASC');
      return { items: runsOf(items), last };
    }
    if (!run_ids) return this.rows(scope, span);
    const rows = await readRuns(this.database, run_ids);
    return { items: rows.filter((row) => row.workspace_id === workspace.id).map(factOf), last: undefined };
  }

  /** The archive gives events with their bodies, so it is asked for one stored batch at a time. */
  private async archived(workspace: WorkspaceConfiguration, runIds: readonly string[]): Promise<Selected[]> {
    const batches = new Map<string, string[]>();
    for (const { evidenceId } of [...runIds].sort().map(placeOfRun)) {
      const { batchId } = placeOfEvidence(evidenceId);
      batches.set(batchId, [...(batches.get(batchId) ?? []), evidenceId]);
    }
    const runs: Selected[] = [];
    for (const evidenceIds of batches.values()) runs.push(...runsOf(await this.archive.byId(workspace, evidenceIds)));
    return runs;
  }

  /** A page ends after all of an event's runs. Otherwise the next page would hold the replay that this one has made. */
  private async rows({ workspace, selection, statuses }: Scope, span: Span): Promise<Step<Selected>> {
    const from = [workspace.id, `run_${span.after}`];
    const [end] = await this.database.query<{ run_id: string | null }>(PAGE_END, [...from, `run_${span.before}`]);
    // `w` sorts after the ordinal of every run.
    const last = end?.run_id ? `${placeOf(placeOfRun(end.run_id).evidenceId)}w` : undefined;
    const values = [...from, `run_${last ?? span.before}`, statuses, selection.routine_id];
    return { items: (await this.database.query<RunRow>(PAGE, values)).map(factOf), last };
  }
}
