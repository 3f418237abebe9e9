import type { Counts, CountsOverTime, DeliveryTimes } from '#libs/api';
import type { CountedPeriod } from '#libs/api/documents';
import type { LedgerEntry } from '#libs/ledger';
import type { WorkspaceRefusalCount } from '#libs/messages';
import { DAY_MS, formatInstant, HOUR_MS, MINUTE_MS, SECOND_MS } from '#libs/model';
import type { Sql, Uptime } from '#libs/postgres';
import { minuteOf, type Tally, tally, WHOLE_WORKSPACE } from './tally.js';

/** Everything is counted in rows of two widths, in minutes, so that no period reads more than 1,440 rows of a table. */
const [FINE, COARSE] = [1, 30];
const WIDTHS = `(VALUES (${FINE}), (${COARSE})) widths (width)`;
const FINE_KEPT_MS = 2 * HOUR_MS;
const COARSE_KEPT_MS = 30 * DAY_MS;

const SHAPES: Record<CountedPeriod, { stepMs: number; steps: number; width: number }> = {
  '1h': { stepMs: MINUTE_MS, steps: 60, width: FINE },
  '24h': { stepMs: 30 * MINUTE_MS, steps: 48, width: COARSE },
  '7d': { stepMs: 3 * HOUR_MS, steps: 56, width: COARSE },
  '30d': { stepMs: 12 * HOUR_MS, steps: 60, width: COARSE },
};

const COUNT_ENTRIES = `
  INSERT INTO receipts.counts AS stored
    (workspace_id, subject, width, minute, admitted, ignored, failed, delivered, delivery_ms, slowest_ms)
  SELECT workspace_id, subject, widths.width, minute - minute % widths.width,
    sum(admitted), sum(ignored), sum(failed), sum(delivered), sum(delivery_ms), max(slowest_ms)
  FROM json_populate_recordset(NULL::receipts.counts, $1), ${WIDTHS} GROUP BY 1, 2, 3, 4
  ON CONFLICT (workspace_id, subject, width, minute) DO UPDATE SET admitted = stored.admitted + excluded.admitted,
    ignored = stored.ignored + excluded.ignored, failed = stored.failed + excluded.failed,
    delivered = stored.delivered + excluded.delivered, delivery_ms = stored.delivery_ms + excluded.delivery_ms,
    slowest_ms = greatest(stored.slowest_ms, excluded.slowest_ms)`;

/** Runs in the follower's transaction, so each entry is counted once. */
export async function countEntries(sql: Sql, entries: readonly LedgerEntry[]): Promise<void> {
  const tallies = tally(entries);
  if (tallies.length > 0) await sql.query(COUNT_ENTRIES, [JSON.stringify(tallies)]);
}

/** Refusals are not in the ledger, so they have a table of their own, which a rebuild leaves alone. */
export async function countRefusals(sql: Sql, counts: readonly WorkspaceRefusalCount[]): Promise<void> {
  const rows = counts
    .filter(({ samples }) => samples.some(({ status }) => status >= 400))
    .flatMap(({ workspace_id, connection_id, routine_id, last_at, count }) =>
      [WHOLE_WORKSPACE, routine_id ?? connection_id].map((subject) => ({
        workspace_id,
        subject,
        minute: minuteOf(Date.parse(last_at)),
        refused: count,
      })),
    );
  if (rows.length === 0) return;
  await sql.query(
    `INSERT INTO receipts.refused_counts AS stored (workspace_id, subject, width, minute, refused)
     SELECT workspace_id, subject, widths.width, minute - minute % widths.width, sum(refused)
     FROM json_populate_recordset(NULL::receipts.refused_counts, $1), ${WIDTHS} GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4
     ON CONFLICT (workspace_id, subject, width, minute) DO UPDATE SET refused = stored.refused + excluded.refused`,
    [JSON.stringify(rows)],
  );
}

/** It skips a row that a rebuild is writing, so the two cannot deadlock. */
export async function forgetOldCounts(sql: Sql, uptime: Uptime): Promise<void> {
  for (const table of ['receipts.counts', 'receipts.refused_counts']) {
    await sql.query(
      `DELETE FROM ${table} WHERE ctid = ANY (ARRAY(
         SELECT ctid FROM ${table} WHERE minute < $1 OR (width = ${FINE} AND minute < $2) FOR UPDATE SKIP LOCKED))`,
      [COARSE_KEPT_MS, FINE_KEPT_MS].map((ms) => minuteOf(uptime.agoMs(ms))),
    );
  }
}

const READ_COUNTS = `
  SELECT (minute - $4) / $5 AS step, sum(admitted)::bigint AS admitted, sum(ignored)::bigint AS ignored,
    sum(refused)::bigint AS refused, sum(failed)::bigint AS failed, sum(delivered)::bigint AS delivered,
    sum(delivery_ms)::float8 AS delivery_ms, max(slowest_ms) AS slowest_ms
  FROM (
    SELECT workspace_id, subject, width, minute, admitted, ignored, 0 AS refused, failed, delivered, delivery_ms, slowest_ms
    FROM receipts.counts
    UNION ALL SELECT workspace_id, subject, width, minute, 0, 0, refused, 0, 0, 0::bigint, 0::bigint FROM receipts.refused_counts
  ) c WHERE workspace_id = $1 AND subject = $2 AND width = $3 AND minute >= $4 GROUP BY 1`;

type Row = Counts & Pick<Tally, 'delivered' | 'delivery_ms' | 'slowest_ms'> & { step: number };

function sumOf(rows: readonly Row[], name: keyof Row): number {
  return rows.reduce((total, row) => total + row[name], 0);
}

function countsOf(rows: readonly Row[]): Counts {
  const sum = (name: keyof Counts): number => sumOf(rows, name);
  return { admitted: sum('admitted'), ignored: sum('ignored'), refused: sum('refused'), failed: sum('failed') };
}

function deliveryOf(rows: readonly Row[]): DeliveryTimes | null {
  const count = sumOf(rows, 'delivered');
  if (count === 0) return null;
  const max_ms = Math.max(...rows.map((row) => row.slowest_ms));
  return { count, mean_ms: Math.round(sumOf(rows, 'delivery_ms') / count), max_ms };
}

export async function readCounts(
  sql: Sql,
  { workspaceId, subject = WHOLE_WORKSPACE }: { workspaceId: string; subject?: string },
  period: CountedPeriod,
  nowMs: number,
): Promise<CountsOverTime> {
  const { stepMs, steps: length, width } = SHAPES[period];
  const startMs = (Math.floor(nowMs / stepMs) - length + 1) * stepMs;
  const found = await sql.query<Row>(READ_COUNTS, [workspaceId, subject, width, minuteOf(startMs), stepMs / MINUTE_MS]);
  // After the clock was set back, some rows lie in the future.
  const rows = found.filter(({ step }) => step < length);
  const steps = Array.from({ length }, (_, step) => {
    const own = rows.filter((row) => row.step === step);
    return { starts_at: formatInstant(startMs + step * stepMs), ...countsOf(own), delivery: deliveryOf(own) };
  });
  return { step_s: stepMs / SECOND_MS, totals: countsOf(rows), delivery: deliveryOf(rows), steps };
}
