import { Controller } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import type { HeldCount, HeldDelivery, HeldResult } from '#libs/api';
import { Bodies } from '#libs/bodies';
import { Broker, OnRequest } from '#libs/jetstream';
import {
  type ConfigFact,
  encodeFrame,
  HELD_COUNT,
  HELD_LIST,
  HELD_SETTLE,
  type HeldRange,
  type HeldStep,
  NO_BODY,
} from '#libs/messages';
import { newId, newStem, timeOfStem } from '#libs/model';
import { Database } from '#libs/postgres';
import { LedgerWriter } from '../admission/ledger-writer.js';
import { Publishers } from '../publishing/publishers.js';

const STEP_BYTES = 2 ** 20;

const IN_RANGE = `evidence.held
  WHERE workspace_id = $1 AND connection_id = $2 AND subscription_id = $3 AND held_id >= $4 AND held_id < $5`;

function valuesOf({ workspace_id, connection_id, subscription_id, from, below, limit }: HeldRange): unknown[] {
  return [workspace_id, connection_id, subscription_id, from, below, limit];
}

function auditOf({ workspace_id, connection_id, subscription_id, action, actor }: HeldStep, nowMs: number): ConfigFact {
  const [audit_event_id, occurred_at] = [newId('aud', nowMs), new Date(nowMs).toISOString()];
  const event = { audit_event_id, action: `held.${action}`, actor, occurred_at, connection_id, subscription_id };
  return { kind: 'config', workspace_id, event };
}

@Controller()
export class HeldController {
  constructor(
    private readonly database: Database,
    private readonly bodies: Bodies,
    private readonly writer: LedgerWriter,
    private readonly publishers: Publishers,
    private readonly broker: Broker,
  ) {}

  @OnRequest(HELD_COUNT)
  async count(@Payload() { workspace_id }: { workspace_id: string }): Promise<HeldCount[]> {
    const rows = await this.database.query<Omit<HeldCount, 'oldest_at'> & { stem: string }>(
      `SELECT connection_id, subscription_id, count(*), sum(bytes) AS bytes, substr(min(held_id), 5) AS stem
       FROM evidence.held WHERE workspace_id = $1 GROUP BY 1, 2 ORDER BY 1, 2 LIMIT 1000`,
      [workspace_id],
    );
    return rows.map(({ stem, ...count }) => ({ ...count, oldest_at: new Date(timeOfStem(stem)).toISOString() }));
  }

  @OnRequest(HELD_LIST)
  async list(@Payload() range: HeldRange): Promise<HeldDelivery[]> {
    const rows = await this.database.query<{ summary: string }>(
      `SELECT summary FROM ${IN_RANGE} ORDER BY held_id DESC LIMIT $6`,
      valuesOf(range),
    );
    return rows.map(({ summary }) => JSON.parse(summary) as HeldDelivery);
  }

  /** A released delivery enters as one that arrives now, so its retention and its runs get their full time. */
  @OnRequest(HELD_SETTLE)
  async settle(@Payload() step: HeldStep): Promise<HeldResult> {
    const rows = await this.database.query<{ held_id: string; key_id: string; sealed: Buffer }>(
      `SELECT held_id, key_id, sealed FROM (
         SELECT *, sum(bytes) OVER (ORDER BY held_id ROWS UNBOUNDED PRECEDING) - bytes AS bytes_before
         FROM ${IN_RANGE} AND ($7::text[] IS NULL OR held_id = ANY ($7)) ORDER BY held_id LIMIT $6
       ) sized WHERE bytes_before < ${STEP_BYTES} ORDER BY held_id`,
      [...valuesOf(step), step.held_ids],
    );
    if (rows.length === 0) return { count: 0, repeats: 0 };
    const released = step.action === 'release' ? rows : [];
    const held = await Promise.all(released.map((row) => this.bodies.open(row.held_id, row.key_id, row.sealed)));
    const nowMs = Date.now();
    const facts = [auditOf(step, nowMs), ...held.flatMap((batch) => batch.facts)];
    const bodies = [NO_BODY, ...held.flatMap((batch) => batch.bodies)];
    const [id, replyTo, texts] = [newStem(nowMs), this.broker.newInbox(), facts.map((fact) => JSON.stringify(fact))];
    const frame = encodeFrame(id, replyTo, texts, bodies);
    const { verdicts, entries } = await this.writer.commit([{ id, replyTo, facts, bodies, frame }]);
    this.publishers.announce(entries);
    if (verdicts.some(({ outcome }) => outcome === 'set_aside')) throw new Error('a held delivery cannot be admitted');
    await this.database.query('DELETE FROM evidence.held WHERE held_id = ANY ($1)', [rows.map((row) => row.held_id)]);
    return { count: rows.length, repeats: verdicts.filter(({ outcome }) => outcome !== 'admitted').length };
  }
}
