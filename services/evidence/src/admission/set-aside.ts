import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { SetAsideFact, SetAsideMessage } from '#libs/api';
import { Bodies } from '#libs/bodies';
import type { Fact } from '#libs/messages';
import { ServiceContext } from '#libs/nest';
import { Database } from '#libs/postgres';
import type { Counter } from '#libs/runtime';

const MAX_LISTED = 50;
const MAX_NAMED = 10;
const MAX_NAME_LENGTH = 100;

/** Nothing about such a fact can be relied on. */
function nameOf(fact: Fact | null): SetAsideFact {
  const text = (value: unknown): string | null => (typeof value === 'string' ? value.slice(0, MAX_NAME_LENGTH) : null);
  const deliveryId = fact?.kind === 'delivery' ? fact.delivery_id : null;
  return { kind: text(fact?.kind), workspace_id: text(fact?.workspace_id), delivery_id: text(deliveryId) };
}

/** Keeps the messages from INTAKE that hold something which cannot be processed, and tells the operator. */
@Injectable()
export class SetAside {
  private readonly counter: Counter;

  constructor(
    private readonly database: Database,
    private readonly bodies: Bodies,
    private readonly context: ServiceContext,
  ) {
    this.counter = context.metrics.counter('hookwell_set_aside_total', ['fact', 'message']);
  }

  /** `unsound` is empty for a message that cannot be read at all. */
  async keep(frame: Uint8Array, unsound: readonly (Fact | null)[]): Promise<void> {
    const sha256 = hash('sha256', frame);
    const facts = unsound.slice(0, MAX_NAMED).map(nameOf);
    const { keyId, parts } = await this.bodies.sealBytes(sha256, frame);
    await this.database.query(
      'INSERT INTO evidence.set_aside (sha256, facts, key_id, sealed) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING',
      [sha256, JSON.stringify(facts), keyId, Buffer.concat(parts)],
    );
    this.counter.add(unsound.length > 0 ? 'fact' : 'message', unsound.length || 1);
    this.context.logger.error({ sha256, facts }, 'part of a message on INTAKE cannot be processed, and was set aside');
  }

  async list(): Promise<SetAsideMessage[]> {
    const rows = await this.database.query<{ sha256: string; set_aside_at: Date; facts: string }>(
      `SELECT sha256, set_aside_at, facts FROM evidence.set_aside ORDER BY set_aside_at DESC LIMIT ${MAX_LISTED}`,
    );
    return rows.map(({ sha256, set_aside_at, facts }) => ({
      sha256,
      set_aside_at: set_aside_at.toISOString(),
      facts: JSON.parse(facts) as SetAsideFact[],
    }));
  }
}
