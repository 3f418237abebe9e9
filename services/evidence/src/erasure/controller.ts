import { Controller } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import {
  Bodies,
  type BodyErasure,
  CacheInvalidation,
  ERASE_BODIES,
  type ErasedBodies,
  type SealedFrame,
  setAsideFrames,
} from '#libs/bodies';
import { OnRequest } from '#libs/jetstream';
import { EVIDENCE_ID, HELD_ID, placeOfEvidence } from '#libs/model';
import { Database } from '#libs/postgres';
import { Releaser } from '../held/releaser.js';
import { lockHold, markHeld, readHoldsOf, removeHeld } from '../held/statements.js';

/** Well within the time for which the caller waits. */
const STEP_MS = 1000;

const TABLES = { bodies: 'batch_id', set_aside: 'sha256' } as const;

/** Erases bodies from evidence's own tables, and leaves their ids for the publisher of RUNS. Any step can be repeated. */
@Controller()
export class ErasureController {
  constructor(
    private readonly database: Database,
    private readonly bodies: Bodies,
    private readonly caches: CacheInvalidation,
    private readonly releaser: Releaser,
  ) {}

  @OnRequest(ERASE_BODIES)
  async erase(@Payload() { workspace_id: workspaceId, ids }: BodyErasure): Promise<string[]> {
    await this.eraseHeld(
      workspaceId,
      ids.filter((id) => HELD_ID.test(id)),
    );
    const evidenceIds = new Set(ids.filter((id) => EVIDENCE_ID.test(id)));
    const erased = { workspaceId, evidenceIds };
    for await (const { id, key_id, sealed } of setAsideFrames(this.database))
      if (await this.bodies.without(id, key_id, sealed, erased)) await this.rewrite('set_aside', id, erased);

    const batches = new Map<string, Set<string>>();
    for (const id of evidenceIds) {
      const { batchId } = placeOfEvidence(id);
      batches.set(batchId, (batches.get(batchId) ?? new Set<string>()).add(id));
    }
    const done: string[] = [];
    const untilMs = performance.now() + STEP_MS;
    try {
      for (const [batchId, inBatch] of batches) {
        done.push(batchId);
        await this.rewrite('bodies', batchId, { workspaceId, evidenceIds: inBatch });
        batches.delete(batchId);
        if (performance.now() > untilMs) break;
      }
    } finally {
      this.caches.announce(done);
    }
    return [...batches.values()].flatMap((rest) => [...rest]);
  }

  /** Under the row's lock, so that two erasures from one frame cannot undo each other. */
  private rewrite(table: keyof typeof TABLES, id: string, erased: ErasedBodies): Promise<void> {
    const row = `${TABLES[table]} = $1`;
    return this.database.transaction(async (sql) => {
      const [stored] = await sql.query<SealedFrame>(
        `SELECT key_id, sealed FROM evidence.${table} WHERE ${row} FOR UPDATE`,
        [id],
      );
      const sealed = stored && (await this.bodies.without(id, stored.key_id, stored.sealed, erased));
      if (!sealed) return;
      await sql.query(`UPDATE evidence.${table} SET sealed = $2 WHERE ${row}`, [id, sealed]);
      if (table === 'set_aside') return;
      await sql.query('INSERT INTO evidence.stream_erasures SELECT unnest($1::text[]), $2 ON CONFLICT DO NOTHING', [
        [...erased.evidenceIds],
        erased.workspaceId,
      ]);
    });
  }

  private async eraseHeld(workspaceId: string, heldIds: string[]): Promise<void> {
    for (const place of heldIds.length > 0 ? await readHoldsOf(this.database, workspaceId, heldIds) : []) {
      await this.database.transaction(async (sql) => {
        const { released_at_ms } = await lockHold(sql, place);
        await removeHeld(sql, place, await markHeld(sql, place, heldIds), released_at_ms);
      });
      // Later deliveries may have waited only for these.
      this.releaser.wakeup.call();
    }
  }
}
