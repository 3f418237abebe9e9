import type { ApiClient } from '#libs/client';
import { importLedgerKey, linesOf, verifyExport } from '#libs/ledger';

/** Exports a workspace's ledger, which also signs a checkpoint, and checks it. */
export async function verifyLedger({ api }: { api: ApiClient }) {
  const key = importLedgerKey((await api.call('readLedgerKey', {})).public_key);
  return verifyExport(linesOf((await api.fetch('exportLedger', {})).body!), key);
}
