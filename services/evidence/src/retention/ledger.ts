import { Injectable } from '@nestjs/common';
import { LedgerKey, openStatement } from '#libs/ledger';
import { MINUTE_MS } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { Database, inSteps, sweepEvery, Uptime } from '#libs/postgres';
import { Readers } from './readers.js';

const STEP_CHECKPOINTS = 500;

/** Any of the next checkpoints will do, since the first may have been signed while the clock was ahead. */
const DUE = `
  SELECT workspace_id FROM evidence.heads h LEFT JOIN evidence.cuts cut USING (workspace_id) WHERE $1 > (
    SELECT min(signed_at) FROM (
      SELECT signed_at FROM evidence.checkpoints WHERE workspace_id = h.workspace_id AND position > coalesce(cut.position, 0)
      ORDER BY position LIMIT ${STEP_CHECKPOINTS}) oldest)`;

const NEXT_CUT = `
  SELECT line FROM (
    SELECT * FROM evidence.checkpoints WHERE workspace_id = $1 AND position <= $2
      AND position > coalesce((SELECT position FROM evidence.cuts WHERE workspace_id = $1), 0) ORDER BY position LIMIT ${STEP_CHECKPOINTS}
  ) oldest WHERE signed_at < $3 ORDER BY position DESC LIMIT 1`;

/** The checkpoint at the cut stays, for the next one to continue. */
const ERASE = `
  WITH segments AS (
    DELETE FROM evidence.segments WHERE ctid = ANY (ARRAY(
      SELECT s.ctid FROM evidence.cuts cut, LATERAL (
        SELECT ctid FROM evidence.segments WHERE workspace_id = cut.workspace_id AND last_position <= cut.position
        ORDER BY last_position LIMIT 200) s LIMIT 200)) RETURNING 1
  ), checkpoints AS (
    DELETE FROM evidence.checkpoints WHERE ctid = ANY (ARRAY(
      SELECT c.ctid FROM evidence.cuts cut, LATERAL (
        SELECT ctid FROM evidence.checkpoints WHERE workspace_id = cut.workspace_id AND position < cut.position
        ORDER BY position LIMIT 200) c LIMIT 200)) RETURNING 1
  ) TABLE segments UNION TABLE checkpoints`;

/** Cuts each ledger's start at a checkpoint. The cut is signed, so nobody else can pass a removal off as retention. */
@Injectable()
export class LedgerRetention {
  constructor(
    private readonly database: Database,
    private readonly readers: Readers,
    private readonly key: LedgerKey,
    private readonly uptime: Uptime,
    private readonly context: ServiceContext,
  ) {
    sweepEvery(MINUTE_MS, 'ledger entries', uptime, () => this.round());
  }

  private async *round(): AsyncGenerator<void> {
    const cutoff = new Date(this.uptime.cutoffMs());
    const due = await this.database.query<{ workspace_id: string }>(DUE, [cutoff]);
    const positions = due.length > 0 ? (await this.readers.ask()).positions : {};
    for (const { workspace_id } of due)
      while (await this.cut(workspace_id, positions[workspace_id] ?? 0, cutoff)) yield;
    yield* inSteps(this.database, ERASE, []);
  }

  private async cut(workspace_id: string, readPosition: number, cutoff: Date): Promise<boolean> {
    const [row] = await this.database.query<{ line: string }>(NEXT_CUT, [workspace_id, readPosition, cutoff]);
    if (!row) return false;
    const checkpoint = openStatement(this.key.publicKey, row.line);
    if (checkpoint?.workspace_id !== workspace_id || new Date(checkpoint.signed_at) >= cutoff) {
      this.context.logger.error({ workspace_id }, 'a checkpoint is not as it was signed, so this ledger is not cut');
      return false;
    }
    const { position, chainhash } = checkpoint;
    const moved = await this.database.query(
      `INSERT INTO evidence.cuts VALUES ($1, $2, $3) ON CONFLICT (workspace_id)
       DO UPDATE SET position = $2, line = $3 WHERE cuts.position < $2 RETURNING 1`,
      [workspace_id, position, this.key.sign({ hookwell: 'start', workspace_id, position, chainhash })],
    );
    return moved.length > 0;
  }
}
