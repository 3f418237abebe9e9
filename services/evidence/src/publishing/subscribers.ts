import { deleteDurable, ensureDurables, type Stream } from '#libs/jetstream';
import type { LedgerEntry } from '#libs/ledger';
import type { Database } from '#libs/postgres';
import type { Channel } from './channel.js';
import { afterLoss, type Progress } from './progress.js';

export interface Subscriber {
  /** Its id, and the name of its durable consumer. */
  name: string;
  /** Its workspace's subjects, or those of one routine. */
  filter: string;
  /** Null until its consumer has first been looked at. */
  progress: Progress | null;
}

/**
 * The durable consumers that Hookwell keeps on one stream. Their list is projected from the ledger into PostgreSQL, so
 * that the publisher can make them again while the broker is empty and the control plane is down.
 */
export class Subscribers {
  readonly all = new Map<string, Subscriber>();
  /** Each one's progress as PostgreSQL has it, in JSON. */
  private readonly saved = new WeakMap<Subscriber, string>();

  constructor(
    private readonly stream: Stream,
    private readonly channel: Channel,
    private readonly database: Database,
  ) {}

  /** Makes any missing consumer. The stream is known to be as it was left only up to `intactSeq`. */
  async restore(intactSeq: number): Promise<void> {
    const rows = await this.database.query<Subscriber>(
      'SELECT subscriber_id AS name, filter, progress FROM evidence.subscribers WHERE stream = $1',
      [this.stream.spec.name],
    );
    for (const row of rows)
      this.all.set(row.name, { ...row, progress: row.progress && afterLoss(row.progress, intactSeq) });
    await this.save();
    await ensureDurables(this.stream, rows);
  }

  /** Carries out the entries that add or remove a subscriber. An entry may come a second time. */
  async follow(entries: readonly LedgerEntry[]): Promise<void> {
    for (const { workspaceId, event } of entries) {
      if (event.type !== 'hookwell.config' || !event.data.subscriber_id) continue;
      const { action, subscriber_id: name, routine_id } = event.data;
      const key = [this.stream.spec.name, name];
      if (action === 'subscriber.create' && !this.all.has(name)) {
        const filter = this.channel.filterFor(workspaceId, routine_id);
        await this.database.query('INSERT INTO evidence.subscribers VALUES ($1, $2, $3) ON CONFLICT DO NOTHING', [
          ...key,
          filter,
        ]);
        await ensureDurables(this.stream, [{ name, filter }]);
        this.all.set(name, { name, filter, progress: null });
      } else if (action === 'subscriber.delete') {
        this.all.delete(name);
        await this.database.query('DELETE FROM evidence.subscribers WHERE stream = $1 AND subscriber_id = $2', key);
        await deleteDurable(this.stream, name);
      }
    }
  }

  /** Writes the progress that has changed. */
  async save(subscribers: Iterable<Subscriber> = this.all.values()): Promise<void> {
    const changed = [...subscribers]
      .map((subscriber) => ({ subscriber, json: JSON.stringify(subscriber.progress) }))
      .filter(({ subscriber, json }) => subscriber.progress && json !== this.saved.get(subscriber));
    if (changed.length === 0) return;
    await this.database.query(
      `UPDATE evidence.subscribers s SET progress = changed.progress::json
       FROM unnest($2::text[], $3::text[]) changed (name, progress) WHERE s.stream = $1 AND s.subscriber_id = changed.name`,
      [this.stream.spec.name, changed.map(({ subscriber }) => subscriber.name), changed.map(({ json }) => json)],
    );
    for (const { subscriber, json } of changed) this.saved.set(subscriber, json);
  }
}
