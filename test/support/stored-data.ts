import { join } from 'node:path';
import type { ApiClient } from '#libs/client';
import type { Receipt } from '#libs/model';

export const STORED_DATA = join(import.meta.dirname, '../fixtures/stored-data');

export const KEY_FILES = ['kek.private.pem', 'kek.public.pem', 'ledger.private.pem'];

/** What a user could read of an installation. A later version may add fields, but must give all of these. */
export async function readAll(api: ApiClient) {
  const { connections } = await api.call('listConnections', {});
  const { receipts } = await api.call('listReceipts', {});
  const audit = await api.call('listAuditEvents', {});
  // Each stack starts with an operator's token of its own, and this function reads bodies and replies. All are audited.
  const audit_events = audit.audit_events.filter(({ action }) => !/^(operator_token|bodies|replies)\./.test(action));
  const each = <Item>(read: (receipt: Receipt) => Promise<Item>, which = receipts) => Promise.all(which.map(read));
  return {
    connections,
    subscriptions: await Promise.all(connections.map((connection) => api.call('listSubscriptions', connection))),
    routines: (await api.call('listRoutines', {})).routines.map(({ url: _url, ...routine }) => routine),
    tokens: await api.call('listTokens', {}),
    audit: { ...audit, audit_events },
    held: await api.call('countHeld', {}),
    receipts: await each(({ receipt_id }) => api.call('readReceipt', { receipt_id })),
    bodies: await each(
      async ({ evidence_id }) => (await api.fetch('readBody', { evidence_id })).text(),
      receipts.filter(({ result }) => result !== 'ignored'),
    ),
    runs: await each(
      ({ run_id }) => api.call('readRun', { run_id: run_id! }),
      receipts.filter(({ run_id }) => run_id),
    ),
  };
}
