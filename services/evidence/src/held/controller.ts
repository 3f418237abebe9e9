import { Controller } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import type { HeldCount, HeldDelivery, HeldResult } from '#libs/api';
import { OnRequest } from '#libs/jetstream';
import { HELD_COUNT, HELD_LIST, HELD_SETTLE, type HeldRange, type HeldStep } from '#libs/messages';
import { timeOfStem } from '#libs/model';
import { Database } from '#libs/postgres';
import { Releaser } from './releaser.js';

@Controller()
export class HeldController {
  constructor(
    private readonly database: Database,
    private readonly releaser: Releaser,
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
    const rows = await this.database.query<{ summary: string; waiting: boolean }>(
      `SELECT summary, waiting FROM evidence.held
       WHERE workspace_id = $1 AND connection_id = $2 AND subscription_id = $3 AND held_id >= $4 AND held_id < $5
       ORDER BY held_id DESC LIMIT $6`,
      [range.workspace_id, range.connection_id, range.subscription_id, range.from, range.below, range.limit],
    );
    return rows.map(({ summary, waiting }) => ({ ...(JSON.parse(summary) as HeldDelivery), waiting }));
  }

  @OnRequest(HELD_SETTLE)
  settle(@Payload() step: HeldStep): Promise<HeldResult> {
    // More may wait than one step takes.
    if (step.action === 'resume') this.releaser.wakeup.call();
    return this.releaser.step(step);
  }
}
