import type { LedgerEntry } from '#libs/ledger';
import { evolveHealth, type RunHealth } from '#libs/model';
import { lines, type Sql } from '#libs/postgres';

/** By routine id. A routine is left out until one of its runs has changed. */
export async function readHealth(sql: Sql, routineIds: Iterable<string>): Promise<Record<string, RunHealth>> {
  const rows = await sql.query<{ routine_id: string; health: RunHealth }>(
    "SELECT routine_id, health FROM receipts.routine_health WHERE routine_id = ANY (string_to_array($1, E'\\n'))",
    [lines([...routineIds])],
  );
  return Object.fromEntries(rows.map(({ routine_id, health }) => [routine_id, health]));
}

/** Runs in the follower's transaction, so each revision of a run counts once. */
export async function updateHealth(sql: Sql, entries: readonly LedgerEntry[]): Promise<void> {
  const revisions = entries.map(({ event }) => event).filter((event) => event.type === 'hookwell.receipt');
  if (revisions.length === 0) return;
  const health = await readHealth(sql, new Set(revisions.map(({ data }) => data.receipt.routine_id!)));
  let [lastTime, atMs] = ['', 0];
  for (const { data, time } of revisions) {
    // Neighbouring revisions share their time, and parsing one is slow.
    if (time !== lastTime) [lastTime, atMs] = [time, Date.parse(time)];
    const routineId = data.receipt.routine_id!;
    health[routineId] = evolveHealth(health[routineId], data.receipt, atMs);
  }
  await sql.query(
    `INSERT INTO receipts.routine_health SELECT * FROM json_each($1)
     WHERE NOT EXISTS (SELECT FROM receipts.deleted_routines WHERE routine_id = key COLLATE "C")
     ON CONFLICT (routine_id) DO UPDATE SET health = excluded.health`,
    [JSON.stringify(health)],
  );
}
