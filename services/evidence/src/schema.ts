import type { Schema } from '#libs/postgres';
import { CreateLedger1798848000000 } from './migrations/1798848000000-create-ledger.js';

export const schema: Schema = { name: 'evidence', migrations: [CreateLedger1798848000000] };
