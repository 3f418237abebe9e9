import { Injectable } from '@nestjs/common';
import type { HeldDelivery } from '#libs/api';
import { Bodies } from '#libs/bodies';
import { type Batch, type DeliveryFact, encodeFrame, type HoldPlace, NO_BODY, type Verdict } from '#libs/messages';
import { timeOfStem } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { Database, type Sql } from '#libs/postgres';
import { type Candidate, candidatesOf } from '../admission/candidates.js';
import { Releaser } from './releaser.js';
import { type HeldRow, lockHold, putHeld, readTwins, type SealedRow } from './statements.js';

/** Retention never takes a held delivery, so this and `HOOKWELL_MAX_HELD` are what keep a hold from filling the disk. */
const MAX_HELD_BYTES = 10 * 2 ** 30;

const FULL: Verdict = { outcome: 'hold_full' };

interface Arrival {
  /** Its place in its batch. */
  index: number;
  fact: DeliveryFact;
  body: Buffer;
  candidate: Candidate;
}

/**
 * Keeps deliveries apart from the ledger, once each: those that an expired key verified, within a bound, and the later
 * ones of the same subscription, which wait behind them so that the order of arrival is kept.
 */
@Injectable()
export class Hold {
  constructor(
    private readonly database: Database,
    private readonly bodies: Bodies,
    private readonly releaser: Releaser,
    private readonly context: ServiceContext,
  ) {}

  /** Commits the deliveries whose verdict is `held`, and changes it to `hold_full` for those that find no room. */
  async keep(batch: Batch, verdicts: Verdict[]): Promise<void> {
    const bySource = new Map<string, Arrival[]>();
    candidatesOf(batch).forEach((candidate, index) => {
      const fact = batch.facts[index];
      if (verdicts[index]!.outcome !== 'held' || !candidate || fact?.kind !== 'delivery') return;
      const arrival = { index, fact, candidate, body: fact.keep_body ? batch.bodies[index]! : NO_BODY };
      if (!bySource.get(candidate.source)?.push(arrival)) bySource.set(candidate.source, [arrival]);
    });
    for (const arrivals of bySource.values()) {
      const refused = await this.database.transaction((sql) => this.store(sql, batch, arrivals));
      for (const { index } of refused) verdicts[index] = FULL;
      // What they wait for may have been released meanwhile.
      if (arrivals.some(({ fact }) => !fact.held)) this.releaser.wakeup.call();
    }
  }

  /** Stores one subscription's arrivals, and gives those that it has no room for. */
  private async store(sql: Sql, batch: Batch, arrivals: Arrival[]): Promise<Arrival[]> {
    const { workspace_id, source } = arrivals[0]!.fact;
    const place = { workspace_id, ...source } as HoldPlace;
    const state = await lockHold(sql, place);
    const byMarker = new Map<string | null, HeldRow>();
    const remember = (row: HeldRow): unknown => byMarker.set(row.first_marker, row).set(row.second_marker, row);
    const markerKeys = arrivals.flatMap(({ candidate }) => candidate.markerKeys);
    (await readTwins(sql, markerKeys)).forEach(remember);

    const rows = new Map<string, SealedRow>();
    const refused: Arrival[] = [];
    for (const arrival of arrivals) {
      const { fact, body, candidate } = arrival;
      const twin = candidate.markerKeys.map((key) => byMarker.get(key)).find(Boolean);
      // A retry under a valid key takes the place of its held original, so that a discard cannot erase it.
      if (twin && (twin.waiting || fact.held)) continue;
      if (twin) {
        state.count--;
        state.bytes -= twin.bytes;
      } else if (fact.held) {
        if (state.count >= this.context.settings.maxHeld || state.bytes + body.length > MAX_HELD_BYTES) {
          refused.push(arrival);
          continue;
        }
        state.count++;
        state.bytes += body.length;
      }
      const row = await this.seal(batch, arrival, twin?.held_id ?? candidate.evidenceId.replace('evd_', 'hld_'));
      rows.set(row.held_id, row);
      remember(row);
    }
    if (rows.size > 0) await putHeld(sql, place, [...rows.values()], state);
    return refused;
  }

  private async seal(batch: Batch, { fact, body, candidate }: Arrival, held_id: string): Promise<SealedRow> {
    // One without an identity keeps the marker that it has now, so it is admitted once even if its batch comes again.
    const identities = fact.identities.length > 0 ? fact.identities : [candidate.evidenceId];
    const text = JSON.stringify({ ...fact, identities, held: undefined });
    const { keyId, parts } = await this.bodies.sealBytes(held_id, encodeFrame(batch.id, batch.replyTo, [text], [body]));
    const { delivery_id, event_type, key_version, body_bytes } = fact;
    const occurred_at = new Date(timeOfStem(held_id.slice('hld_'.length))).toISOString();
    const summary: Omit<HeldDelivery, 'waiting'> = {
      held_id,
      occurred_at,
      delivery_id,
      event_type,
      key_version,
      body_bytes,
    };
    const [first_marker = '', second_marker = null] = candidate.markerKeys;
    return {
      held_id,
      waiting: !fact.held,
      bytes: body.length,
      first_marker,
      second_marker,
      summary: JSON.stringify(summary),
      key_id: keyId,
      parts,
    };
  }
}
