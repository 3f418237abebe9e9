/** Every page, in the order in which addresses are matched. The accessibility test visits each. */
export const PAGE_PATHS = [
  '/',
  '/sources',
  '/sources/new',
  '/sources/senders/new',
  '/sources/senders/:provider',
  '/sources/:connection_id',
  '/routines',
  '/routines/new',
  '/routines/:routine_id',
  '/receipts',
  '/receipts/:receipt_id',
  '/refusals',
  '/members',
  '/tokens',
  '/audit',
] as const;
