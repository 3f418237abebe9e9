import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import type { HeldResult } from '#libs/api';
import { Bodies } from '#libs/bodies';
import { Broker } from '#libs/jetstream';
import { type ConfigFact, type DeliveryFact, encodeFrame, type HeldStep, NO_BODY } from '#libs/messages';
import { newId, newStem } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { Database, type Sql } from '#libs/postgres';
import { Wakeup } from '#libs/runtime';
import type { Admission } from '../admission/admit.js';
import { LedgerWriter } from '../admission/ledger-writer.js';
import { Publishers } from '../publishing/publishers.js';
import { lockHold, readOldest, readSealed, readUnblocked, removeHeld } from './statements.js';

const STEP_DELIVERIES = 200;
const STEP_BYTES = 2 ** 20;
const LOOK_EVERY_MS = 10_000;

function auditOf(step: HeldStep, count: number, nowMs: number): ConfigFact[] {
  if (step.action === 'resume') return [];
  const { workspace_id, connection_id, subscription_id, action, actor, name } = step;
  const [audit_event_id, occurred_at] = [newId('aud', nowMs), new Date(nowMs).toISOString()];
  const event = {
    audit_event_id,
    action: `held.${action}`,
    actor,
    occurred_at,
    connection_id,
    subscription_id,
    name,
    count,
  };
  return [{ kind: 'config', workspace_id, event }];
}

/** The ids of the deliveries that one step takes, oldest first. */
async function choose(sql: Sql, step: HeldStep): Promise<string[]> {
  const heldIds = step.action === 'resume' ? undefined : step.held_ids;
  const expiredOnly = step.action === 'discard' && !heldIds;
  const chosen: string[] = [];
  let bytes = 0;
  for (const row of await readOldest(sql, step, { heldIds, expiredOnly, limit: STEP_DELIVERIES })) {
    if (bytes >= STEP_BYTES || (step.action === 'resume' && !row.waiting)) break;
    chosen.push(row.held_id);
    bytes += row.bytes;
  }
  return chosen;
}

/** Takes deliveries out of holds: on a person's request, and by itself those that have nothing left to wait for. */
@Injectable()
export class Releaser {
  readonly wakeup = new Wakeup();
  /** A step keeps a connection, and admission needs the others. */
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly database: Database,
    private readonly bodies: Bodies,
    private readonly writer: LedgerWriter,
    private readonly publishers: Publishers,
    private readonly broker: Broker,
    { lifetime }: ServiceContext,
  ) {
    lifetime.loop('admitting the deliveries that waited behind a hold', async (signal) => {
      const places = await readUnblocked(database);
      for (const place of places) await this.step({ ...place, action: 'resume' });
      if (places.length === 0) await this.wakeup.wait(LOOK_EVERY_MS, signal);
    });
  }

  /** In one transaction under the hold's lock, so steps keep their order whichever replicas make them. */
  step(step: HeldStep): Promise<HeldResult> {
    return this.inTurn(async () => {
      const { count, admission } = await this.database.transaction((sql) => this.take(sql, step));
      if (admission) this.publishers.announce(admission.entries);
      return { count, repeats: admission?.verdicts.filter(({ outcome }) => outcome !== 'admitted').length ?? 0 };
    });
  }

  /** A released delivery enters as one that arrives now, so its retention and its runs get their full time. */
  private async take(sql: Sql, step: HeldStep): Promise<{ count: number; admission?: Admission }> {
    const { released_at_ms } = await lockHold(sql, step);
    const heldIds = await choose(sql, step);
    if (heldIds.length === 0) return { count: 0 };
    const rows = step.action === 'discard' ? [] : await readSealed(sql, heldIds);
    const held = await Promise.all(rows.map((row) => this.bodies.open(row.held_id, row.key_id, row.sealed)));
    // Receipts and runs sort by the time in their ids, and the last step may have run by another replica's clock.
    const nowMs = Math.max(Date.now(), released_at_ms + 1);
    const audit = auditOf(step, heldIds.length, nowMs);
    const released = held.map((batch): DeliveryFact => ({ ...(batch.facts[0] as DeliveryFact), released: true }));
    const facts = [...audit, ...released];
    const bodies = [...audit.map(() => NO_BODY), ...held.flatMap((batch) => batch.bodies)];
    const [id, replyTo, texts] = [newStem(nowMs), this.broker.newInbox(), facts.map((fact) => JSON.stringify(fact))];
    const frame = encodeFrame(id, replyTo, texts, bodies);
    const admission = await this.writer.release(sql, { id, replyTo, facts, bodies, frame });
    if (admission.verdicts.some(({ outcome }) => outcome === 'set_aside'))
      throw new Error('a held delivery cannot be admitted');
    await removeHeld(sql, step, heldIds, nowMs);
    return { count: heldIds.length, admission };
  }
}
