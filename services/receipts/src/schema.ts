import type { Schema } from '#libs/postgres';
import { CreateReceipts1798848000000 } from './migrations/1798848000000-create-receipts.js';

export const schema: Schema = { name: 'receipts', migrations: [CreateReceipts1798848000000] };
