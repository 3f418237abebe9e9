import { deleteDurable, type Durable, ensureDurables, type Stream } from '#libs/jetstream';
import type { LedgerEntry } from '#libs/ledger';
import type { Database } from '#libs/postgres';
import type { Channel } from './channel.js';

/**
 * The durable consumers that Hookwell keeps on one stream. Their list is projected from the ledger into PostgreSQL, so
 * that the publisher can make them again while the broker is empty and the control plane is down.
 */
export class Subscribers {
  constructor(
    private readonly stream: Stream,
    private readonly channel: Channel,
    private readonly database: Database,
  ) {}

  async restore(): Promise<void> {
    const durables = await this.database.query<Durable>(
      'SELECT subscriber_id AS name, filter FROM evidence.subscribers WHERE stream = $1',
      [this.stream.spec.name],
    );
    await ensureDurables(this.stream, durables);
  }

  /** An entry may come a second time. */
  async follow(entries: readonly LedgerEntry[]): Promise<void> {
    for (const { workspaceId, event } of entries) {
      if (event.type !== 'hookwell.config' || !event.data.subscriber_id) continue;
      const { action, subscriber_id: name, routine_id } = event.data;
      const key = [this.stream.spec.name, name];
      if (action === 'subscriber.create') {
        const filter = this.channel.filterFor(workspaceId, routine_id);
        await this.database.query('INSERT INTO evidence.subscribers VALUES ($1, $2, $3) ON CONFLICT DO NOTHING', [
          ...key,
          filter,
        ]);
        await ensureDurables(this.stream, [{ name, filter }]);
      } else if (action === 'subscriber.delete') {
        await this.database.query('DELETE FROM evidence.subscribers WHERE stream = $1 AND subscriber_id = $2', key);
        await deleteDurable(this.stream, name);
      }
    }
  }
}
