import { EntitySchema } from 'typeorm';
import type { Schema } from '#libs/postgres';
import type { StoredEvent } from './events.js';
import { CreateEventStore1798848000000 } from './migrations/1798848000000-create-event-store.js';
import { RenewMintedKeys1798988763000 } from './migrations/1798988763000-renew-minted-keys.js';

export const StoredEvents = new EntitySchema<StoredEvent>({
  name: 'events',
  columns: {
    version: { type: 'integer', primary: true },
    event_id: { type: 'text' },
    workspace_id: { type: 'text' },
    actor: { type: 'json' },
    occurred_at: { type: 'timestamptz' },
    event: { type: 'json' },
    format: { type: 'smallint' },
  },
});

export const schema: Schema = {
  name: 'subscriptions',
  migrations: [CreateEventStore1798848000000, RenewMintedKeys1798988763000],
  entities: [StoredEvents],
};
