import type { Counts, CountsOverTime } from '#libs/api';
import type { CountedPeriod } from '#libs/api/documents';
import type { LedgerEntry } from '#libs/ledger';
import type { WorkspaceRefusalCount } from '#libs/messages';
import { DAY_MS, formatInstant, HOUR_MS, MINUTE_MS, SECOND_MS } from '#libs/model';
import type { Sql, Uptime } from '#libs/postgres';

const SHAPES: Record<CountedPeriod, { stepMs: number; steps: number }> = {
  '1h': { stepMs: MINUTE_MS, steps: 60 },
  '24h': { stepMs: 30 * MINUTE_MS, steps: 48 },
  '7d': { stepMs: 3 * HOUR_MS, steps: 56 },
  '30d': { stepMs: 12 * HOUR_MS, steps: 60 },
};

const KEPT_MS = 30 * DAY_MS;
const NONE: Counts = { admitted: 0, ignored: 0, refused: 0, failed: 0 };

type Minute = Counts & { workspace_id: string; minute: number };

function minuteOf(ms: number): number {
  return Math.floor(ms / MINUTE_MS);
}

/** Neighbouring entries nearly always share their workspace and time, so most cost two comparisons and an addition. */
export function tally(entries: readonly LedgerEntry[]): Minute[] {
  const minutes = new Map<string, Minute>();
  let time: string | undefined;
  let row: Minute | undefined;
  for (const { workspaceId, event } of entries) {
    const failed = event.type === 'hookwell.receipt' && event.data.receipt.run_status === 'failed';
    if (event.type !== 'hookwell.evidence' && !failed) continue;
    if (event.time !== time || workspaceId !== row?.workspace_id) {
      time = event.time;
      const minute = minuteOf(Date.parse(time));
      const key = `${workspaceId} ${minute}`;
      row = minutes.get(key) ?? { ...NONE, workspace_id: workspaceId, minute };
      minutes.set(key, row);
    }
    if (event.type === 'hookwell.evidence') {
      row.admitted++;
      if (event.data.receipts.every(({ result }) => result === 'ignored')) row.ignored++;
    } else row.failed++;
  }
  return [...minutes.values()];
}

/** Runs in the follower's transaction, so each entry is counted once. */
export async function countEntries(sql: Sql, entries: readonly LedgerEntry[]): Promise<void> {
  const minutes = tally(entries);
  if (minutes.length === 0) return;
  await sql.query(
    `INSERT INTO receipts.counts AS stored SELECT * FROM json_populate_recordset(NULL::receipts.counts, $1)
     ON CONFLICT (workspace_id, minute) DO UPDATE SET admitted = stored.admitted + excluded.admitted,
       ignored = stored.ignored + excluded.ignored, failed = stored.failed + excluded.failed`,
    [JSON.stringify(minutes)],
  );
}

/** Refusals are not in the ledger, so they have a table of their own, which a rebuild leaves alone. */
export async function countRefusals(sql: Sql, counts: readonly WorkspaceRefusalCount[]): Promise<void> {
  const rows = counts
    .filter(({ samples }) => samples.some(({ status }) => status >= 400))
    .map(({ workspace_id, last_at, count }) => ({
      workspace_id,
      minute: minuteOf(Date.parse(last_at)),
      refused: count,
    }));
  if (rows.length === 0) return;
  await sql.query(
    `INSERT INTO receipts.refused_counts AS stored SELECT workspace_id, minute, sum(refused)
     FROM json_populate_recordset(NULL::receipts.refused_counts, $1) GROUP BY 1, 2 ORDER BY 1, 2
     ON CONFLICT (workspace_id, minute) DO UPDATE SET refused = stored.refused + excluded.refused`,
    [JSON.stringify(rows)],
  );
}

export async function forgetOldCounts(sql: Sql, uptime: Uptime): Promise<void> {
  await sql.query(
    `WITH refused AS (DELETE FROM receipts.refused_counts WHERE minute < $1) DELETE FROM receipts.counts WHERE minute < $1`,
    [minuteOf(uptime.agoMs(KEPT_MS))],
  );
}

export async function readCounts(
  sql: Sql,
  workspaceId: string,
  period: CountedPeriod,
  nowMs: number,
): Promise<CountsOverTime> {
  const { stepMs, steps: length } = SHAPES[period];
  const startMs = (Math.floor(nowMs / stepMs) - length + 1) * stepMs;
  const rows = await sql.query<Counts & { step: number }>(
    `SELECT (minute - $2) / $3 AS step, sum(admitted)::bigint AS admitted, sum(ignored)::bigint AS ignored,
       sum(refused)::bigint AS refused, sum(failed)::bigint AS failed
     FROM (
       SELECT workspace_id, minute, admitted, ignored, 0 AS refused, failed FROM receipts.counts
       UNION ALL SELECT workspace_id, minute, 0, 0, refused, 0 FROM receipts.refused_counts
     ) c WHERE workspace_id = $1 AND minute >= $2 GROUP BY 1`,
    [workspaceId, minuteOf(startMs), stepMs / MINUTE_MS],
  );
  const byStep = new Map(rows.map(({ step, ...counts }) => [step, counts]));
  const steps = Array.from({ length }, (_, step) => ({
    starts_at: formatInstant(startMs + step * stepMs),
    ...(byStep.get(step) ?? NONE),
  }));
  const sum = (name: keyof Counts): number => steps.reduce((total, step) => total + step[name], 0);
  const totals = { admitted: sum('admitted'), ignored: sum('ignored'), refused: sum('refused'), failed: sum('failed') };
  return { step_s: stepMs / SECOND_MS, totals, steps };
}
