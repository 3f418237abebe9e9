import { Injectable } from '@nestjs/common';
import { KEY_IN_USE_MS } from '#libs/bodies';
import { HOUR_MS, MINUTE_MS, stemFloor, timeOfStem } from '#libs/model';
import { Database, EXPIRED_RUN_GRACE_MS, inSteps, sweepEvery, Uptime } from '#libs/postgres';
import { Readers } from './readers.js';

/** As an age, so that the database's clock need not agree with the one that made the ids. */
const OLDEST_UNREAD = `
  SELECT coalesce(extract(epoch FROM now() - min(appended_at)) * 1000, 0)::bigint AS age_ms
  FROM evidence.heads h LEFT JOIN json_each_text($1) read ON read.key = h.workspace_id, LATERAL (
    SELECT appended_at FROM evidence.segments WHERE workspace_id = h.workspace_id
      AND last_position > coalesce(read.value::bigint, 0) ORDER BY last_position LIMIT 1) unread`;

const ERASE_BODIES = `
  DELETE FROM evidence.bodies WHERE batch_id = ANY (ARRAY(
    SELECT batch_id FROM evidence.bodies WHERE batch_id < $1 AND key_id < $2 COLLATE "C" ORDER BY batch_id LIMIT 50
  )) RETURNING 1`;

const ERASE_SET_ASIDE = `
  DELETE FROM evidence.set_aside WHERE sha256 = ANY (ARRAY(
    SELECT sha256 FROM evidence.set_aside WHERE set_aside_at < $1 LIMIT 50)) RETURNING 1`;

const ERASE_KEYS = `
  DELETE FROM evidence.body_keys WHERE key_id = ANY (ARRAY(
    SELECT key_id FROM evidence.body_keys WHERE key_id < $1
    EXCEPT SELECT key_id FROM evidence.set_aside EXCEPT SELECT key_id FROM evidence.held LIMIT 1000)) RETURNING 1`;

/** Sorts after the ids of the keys that had gone out of use by then. The hour allows for clocks and for work in progress. */
function keysRetiredBy(ms: number): string {
  return `key_${stemFloor(ms - KEY_IN_USE_MS - HOUR_MS)}`;
}

/**
 * Removes bodies, frames that were set aside, and then their keys. A batch's id says when it arrived, and its key's id
 * about when it was stored, which after an outage is much later.
 */
@Injectable()
export class BodyRetention {
  constructor(
    private readonly database: Database,
    private readonly readers: Readers,
    private readonly uptime: Uptime,
  ) {
    sweepEvery(MINUTE_MS, 'bodies', uptime, () => this.round());
  }

  private async *round(): AsyncGenerator<void> {
    const { database } = this;
    const beforeMs = this.uptime.cutoffMs();
    yield* inSteps(database, ERASE_SET_ASIDE, [new Date(beforeMs)]);
    if ((await this.oldestBodyMs()) < beforeMs) {
      const { positions, needsBodiesFromMs } = await this.readers.ask();
      const [unread] = await database.query<{ age_ms: number }>(OLDEST_UNREAD, [positions]);
      const readUntilMs = Date.now() - unread!.age_ms;
      const arrivedBefore = stemFloor(Math.min(beforeMs, needsBodiesFromMs));
      yield* inSteps(database, ERASE_BODIES, [arrivedBefore, keysRetiredBy(readUntilMs)]);
    }
    // The same keys encrypt targets' replies, which an expired run keeps for longer than its body.
    const unusedMs = Math.min(this.uptime.cutoffMs(EXPIRED_RUN_GRACE_MS), await this.oldestBodyMs());
    yield* inSteps(database, ERASE_KEYS, [keysRetiredBy(unusedMs)]);
  }

  private async oldestBodyMs(): Promise<number> {
    const [oldest] = await this.database.query<{ id: string | null }>(
      'SELECT min(batch_id) AS id FROM evidence.bodies',
    );
    return oldest?.id ? timeOfStem(oldest.id) : Infinity;
  }
}
