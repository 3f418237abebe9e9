import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Raw, type Repository } from 'typeorm';
import type { SetAsideFact, SetAsideMessage } from '#libs/api';
import { Bodies } from '#libs/bodies';
import { decodeFrame, type Fact } from '#libs/messages';
import { ServiceContext } from '#libs/nest';
import { Database } from '#libs/postgres';
import { type Counter, pause } from '#libs/runtime';
import { DeadLetterRow } from './dead-letter.entity.js';

const LOOK_EVERY_MS = 30_000;
const MAX_LISTED = 50;
const MAX_NAMED = 10;
const MAX_NAME_LENGTH = 100;

/** Names a fact for the operator. It failed validation, so any field may be missing or of another type. */
function nameOf(fact: Fact | null): SetAsideFact {
  const text = (value: unknown): string | null => (typeof value === 'string' ? value.slice(0, MAX_NAME_LENGTH) : null);
  const deliveryId = fact?.kind === 'delivery' ? fact.delivery_id : null;
  return { kind: text(fact?.kind), workspace_id: text(fact?.workspace_id), delivery_id: text(deliveryId) };
}

/** Keeps the messages from INTAKE that hold something which cannot be processed, and tells the operator. */
@Injectable()
export class SetAside {
  private readonly counter: Counter;
  private readonly deadLetters: Repository<DeadLetterRow>;

  constructor(
    database: Database,
    private readonly bodies: Bodies,
    private readonly context: ServiceContext,
  ) {
    this.deadLetters = database.orm.getRepository(DeadLetterRow);
    this.counter = context.metrics.counter('hookwell_set_aside_total', ['fact', 'message']);
  }

  /** `unsound` is empty for a message that cannot be read at all. */
  async keep(frame: Uint8Array, unsound: readonly (Fact | null)[]): Promise<void> {
    const sha256 = hash('sha256', frame);
    const facts = unsound.slice(0, MAX_NAMED).map(nameOf);
    const { keyId, parts } = await this.bodies.sealBytes(sha256, frame);
    const row = { sha256, facts, key_id: keyId, sealed: Buffer.concat(parts) };
    await this.deadLetters.createQueryBuilder().insert().values(row).orUpdate(['facts'], ['sha256']).execute();
    this.counter.add(unsound.length > 0 ? 'fact' : 'message', unsound.length || 1);
    this.context.logger.error({ sha256, facts }, 'part of a message on INTAKE cannot be processed, and was set aside');
  }

  /** During an upgrade, a replica of the earlier version sets aside the frames whose format it does not know yet. */
  readmitWith(admit: (frames: Uint8Array[]) => Promise<void>): void {
    const unreadable = new Set<string>();
    this.context.lifetime.loop('admitting what an earlier version could not read', async (signal) => {
      const where = { facts: Raw((column) => `${column} = '[]'`) };
      for (const { sha256 } of await this.deadLetters.find({ where, order: { set_aside_at: 'ASC' } })) {
        if (unreadable.has(sha256) || signal.aborted) continue;
        const frame = await this.readableFrame(sha256);
        if (!frame) unreadable.add(sha256);
        else await admit([frame]).then(() => this.deadLetters.delete({ sha256, ...where }));
      }
      await pause(LOOK_EVERY_MS, signal);
    });
  }

  private async readableFrame(sha256: string): Promise<Buffer | undefined> {
    const row = await this.deadLetters.findOne({
      where: { sha256 },
      select: { sha256: true, key_id: true, sealed: true },
    });
    const frame = row && (await this.bodies.openBytes(sha256, row.key_id, row.sealed).catch(() => undefined));
    return frame && decodeFrame(frame) ? frame : undefined;
  }

  async list(): Promise<SetAsideMessage[]> {
    const rows = await this.deadLetters.find({ order: { set_aside_at: 'DESC' }, take: MAX_LISTED });
    return rows.map(({ sha256, set_aside_at, facts }) => ({
      sha256,
      set_aside_at: set_aside_at.toISOString(),
      facts,
    }));
  }
}
