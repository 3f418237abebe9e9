import type { Schema } from '#libs/postgres';
import { ActivityRow } from '../audit/activity.entity.js';
import { SignInCodeRow } from '../sign-in/sign-in-code.entity.js';
import { EventRow } from './event.entity.js';
import { CreateEventStore1798848000000 } from './migrations/1798848000000-create-event-store.js';
import { RenewMintedKeys1798988763000 } from './migrations/1798988763000-renew-minted-keys.js';
import { OutboxHoldsFacts1798990647000 } from './migrations/1798990647000-outbox-holds-facts.js';
import { CreateActivity1798991897000 } from './migrations/1798991897000-create-activity.js';
import { IndexActions1799024600000 } from './migrations/1799024600000-index-actions.js';
import { CreateIdempotencyKeys1799025000000 } from './migrations/1799025000000-create-idempotency-keys.js';
import { SecretRow } from './secret.entity.js';

export const schema: Schema = {
  name: 'subscriptions',
  migrations: [
    CreateEventStore1798848000000,
    RenewMintedKeys1798988763000,
    OutboxHoldsFacts1798990647000,
    CreateActivity1798991897000,
    IndexActions1799024600000,
    CreateIdempotencyKeys1799025000000,
  ],
  entities: [ActivityRow, EventRow, SecretRow, SignInCodeRow],
};
