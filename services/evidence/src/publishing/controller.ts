import { Controller } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { OnRequest } from '#libs/jetstream';
import { SUBSCRIBER_LAGS } from '#libs/ledger';
import type { SubscriberLag } from '#libs/model';
import { Database } from '#libs/postgres';
import { isCatchingUp, type Progress } from './progress.js';

@Controller()
export class SubscribersController {
  constructor(private readonly database: Database) {}

  /** From the database, since any replica may be asked and only the leader looks at the consumers. */
  @OnRequest(SUBSCRIBER_LAGS)
  async lags(@Payload() { workspace_id }: { workspace_id: string }): Promise<SubscriberLag[]> {
    const rows = await this.database.query<{ subscriber_id: string; stream: string; progress: Progress }>(
      `SELECT subscriber_id, stream, progress FROM evidence.subscribers
       WHERE split_part(filter, '.', 3) = $1 AND progress IS NOT NULL
       ORDER BY stream DESC`,
      [workspace_id],
    );
    return rows.map(({ subscriber_id, stream, progress }) => ({
      subscriber_id,
      stream,
      hasRead: progress.deliveries > 0,
      isCatchingUp: isCatchingUp(progress),
      stalledSinceMs: progress.stalledSinceMs,
    }));
  }
}
