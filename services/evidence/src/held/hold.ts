import { Injectable } from '@nestjs/common';
import type { HeldDelivery } from '#libs/api';
import { Bodies } from '#libs/bodies';
import { type Batch, type DeliveryFact, encodeFrame, NO_BODY, type Verdict } from '#libs/messages';
import { ServiceContext } from '#libs/nest';
import { Database } from '#libs/postgres';
import { isLive } from '../admission/admit.js';
import { type Candidate, candidatesOf } from '../admission/candidates.js';
import { readKnown } from '../admission/statements.js';

const MAX_HELD_BYTES = 256 * 2 ** 20;

const HELD: Verdict = { outcome: 'held' };
const FULL: Verdict = { outcome: 'hold_full' };

/** What a subscription holds. */
interface Load {
  count: number;
  bytes: number;
}

/** Keeps the deliveries that an expired key verified, apart from the ledger, once each and within a bound. */
@Injectable()
export class Hold {
  constructor(
    private readonly database: Database,
    private readonly bodies: Bodies,
    private readonly context: ServiceContext,
  ) {}

  /** Takes them out of the batch, and gives their verdicts by place. One that is unsound gets none. */
  async takeFrom(batch: Batch): Promise<Map<number, Verdict>> {
    const verdicts = new Map<number, Verdict>();
    const loads = new Map<string, Load>();
    for (const [index, candidate] of candidatesOf(batch).entries()) {
      const fact = batch.facts[index];
      if (fact?.kind !== 'delivery' || !fact.held) continue;
      batch.facts[index] = null;
      if (!candidate || !fact.source.subscription_id) continue;
      const key = `${fact.source.connection_id}/${fact.source.subscription_id}`;
      const load = loads.get(key) ?? (await this.loadOf(fact));
      loads.set(key, load);
      verdicts.set(index, await this.keep(batch, index, fact, candidate, load));
    }
    return verdicts;
  }

  private async loadOf({ workspace_id, source }: DeliveryFact): Promise<Load> {
    const [load] = await this.database.query<Load>(
      `SELECT count(*), coalesce(sum(bytes), 0) AS bytes FROM evidence.held
       WHERE workspace_id = $1 AND connection_id = $2 AND subscription_id = $3`,
      [workspace_id, source.connection_id, source.subscription_id],
    );
    return load!;
  }

  private async keep(
    batch: Batch,
    index: number,
    fact: DeliveryFact,
    candidate: Candidate,
    load: Load,
  ): Promise<Verdict> {
    const { evidenceId, markerKeys, arrivedAtMs } = candidate;
    const body = fact.keep_body ? batch.bodies[index]! : NO_BODY;
    if (load.count >= this.context.settings.maxHeld || load.bytes + body.length > MAX_HELD_BYTES) return FULL;
    const { markers } = await readKnown(this.database, [], markerKeys);
    if ([...markers.values()].some((original) => isLive(original, arrivedAtMs))) return HELD;

    const held_id = evidenceId.replace('evd_', 'hld_');
    // With an identity of its own, it is admitted once even if a release is cut short and made again.
    const identities = fact.identities.length > 0 ? fact.identities : [held_id];
    const frame = encodeFrame(
      batch.id,
      batch.replyTo,
      [JSON.stringify({ ...fact, identities, held: undefined })],
      [body],
    );
    const { keyId, parts } = await this.bodies.sealBytes(held_id, frame);
    const { workspace_id, source, delivery_id, event_type, key_version, body_bytes } = fact;
    const occurred_at = new Date(arrivedAtMs).toISOString();
    const summary: HeldDelivery = { held_id, occurred_at, delivery_id, event_type, key_version, body_bytes };
    const place = [held_id, workspace_id, source.connection_id, source.subscription_id];
    const inserted = await this.database.query(
      'INSERT INTO evidence.held VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT DO NOTHING RETURNING 1',
      [...place, markerKeys[0], markerKeys[1], JSON.stringify(summary), body.length, keyId, Buffer.concat(parts)],
    );
    load.count += inserted.length;
    load.bytes += inserted.length * body.length;
    return HELD;
  }
}
