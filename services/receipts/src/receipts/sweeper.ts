import { Injectable } from '@nestjs/common';
import { ServiceContext } from '#libs/nest';
import { Database, type Sql } from '#libs/postgres';
import { pause } from '#libs/runtime';
import { DeletedRoutineRow } from './deleted-routine.entity.js';

const STEP_ROWS = 2000;
const LOOK_EVERY_MS = 5000;

/** Removes a deleted routine's receipts in bounded steps. Lists hide them from the moment of the deletion. */
@Injectable()
export class Sweeper {
  constructor(
    private readonly database: Database,
    context: ServiceContext,
  ) {
    context.lifetime.loop("removing deleted routines' receipts", async (signal) => {
      await pause((await this.step()) ? 10 : LOOK_EVERY_MS, signal);
    });
  }

  /** Records routines as deleted. The row is never removed, so that a late receipt is not projected. */
  async mark(sql: Sql, routineIds: readonly string[]): Promise<void> {
    await sql.query('INSERT INTO receipts.deleted_routines SELECT unnest($1::text[]) ON CONFLICT DO NOTHING', [
      routineIds,
    ]);
  }

  /** Deletes one page of receipts. Returns false if no deleted routine was left to sweep. */
  private async step(): Promise<boolean> {
    const routine = await this.database.orm.getRepository(DeletedRoutineRow).findOneBy({ swept: false });
    if (!routine) return false;
    await this.database.query(
      `WITH doomed AS (
         SELECT receipt_id FROM receipts.facets f, LATERAL (
           SELECT receipt_id FROM receipts.receipts WHERE facet_id = f.facet_id LIMIT ${STEP_ROWS}
         ) r WHERE f.routine_id = $1 LIMIT ${STEP_ROWS}
       ), receipts AS (
         DELETE FROM receipts.receipts WHERE receipt_id = ANY (ARRAY(TABLE doomed))
       ), facets AS (
         DELETE FROM receipts.facets WHERE routine_id = $1 AND NOT EXISTS (TABLE doomed)
       ), health AS (
         DELETE FROM receipts.routine_health WHERE routine_id = $1
       )
       UPDATE receipts.deleted_routines SET swept = true WHERE routine_id = $1 AND NOT EXISTS (TABLE doomed)`,
      [routine.routine_id],
    );
    return true;
  }
}
