import type { Schema } from '#libs/postgres';
import { CreateReceipts1798848000000 } from './migrations/1798848000000-create-receipts.js';
import { AddAttentionFacts1798988400000 } from './migrations/1798988400000-add-attention-facts.js';
import { CountUptime1798989610000 } from './migrations/1798989610000-count-uptime.js';
import { CountBySubject1799024400000 } from './migrations/1799024400000-count-by-subject.js';
import { KeepRefusedIds1799024400001 } from './migrations/1799024400001-keep-refused-ids.js';
import { CreateIdempotencyKeys1799025000000 } from './migrations/1799025000000-create-idempotency-keys.js';
import { DeletedRoutineRow } from './receipts/deleted-routine.entity.js';
import { RefusalRow } from './refusals/refusal.entity.js';

export const schema: Schema = {
  name: 'receipts',
  migrations: [
    CreateReceipts1798848000000,
    AddAttentionFacts1798988400000,
    CountUptime1798989610000,
    CountBySubject1799024400000,
    KeepRefusedIds1799024400001,
    CreateIdempotencyKeys1799025000000,
  ],
  entities: [DeletedRoutineRow, RefusalRow],
};
