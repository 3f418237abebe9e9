import type { KekReplacement } from '../documents/access.js';
import { type InWorkspace, type RoutesOf, WORKSPACE } from './route.js';

/** In ledger entries, of those that there were when the latest rebuild began. */
export interface RebuildProgress {
  done: number;
  total: number;
}

export interface ReplacedKek {
  kek_id: string;
  /** How many this request moved to it. */
  secrets: number;
  body_keys: number;
  /** Secrets that no KEK could open, before or after. */
  unreadable: number;
}

/** As much as could be read of something that could not be processed. */
export interface SetAsideFact {
  kind: string | null;
  workspace_id: string | null;
  delivery_id: string | null;
}

/** A message from INTAKE, kept encrypted in `evidence.set_aside`. Its other facts were admitted. */
export interface SetAsideMessage {
  sha256: string;
  set_aside_at: string;
  /** The first ten that could not be processed. Empty if the message cannot be read at all. */
  facts: SetAsideFact[];
}

export interface UpkeepOperations {
  listSetAside: { answer: { set_aside: SetAsideMessage[] } };
  replaceKek: { body: KekReplacement; answer: ReplacedKek };
  rebuildReceipts: { answer: RebuildProgress };
  readRebuild: { answer: RebuildProgress };
  exportLedger: { params: InWorkspace; answer: string };
  readLedgerKey: { answer: { public_key: string } };
}

export const upkeepRoutes = {
  replaceKek: {
    method: 'PUT',
    path: '/api/v1/kek',
    access: 'installation.manage',
    summary: 'Move every stored secret to the KEK that is first in the key files',
  },
  listSetAside: {
    method: 'GET',
    path: '/api/v1/set-aside',
    access: 'installation.manage',
    summary: 'List the latest 50 messages that held something which could not be processed',
  },
  rebuildReceipts: {
    method: 'POST',
    path: '/api/v1/receipts-rebuild',
    access: 'installation.manage',
    status: 202,
    summary: "Drop every workspace's receipts, and project them again from the ledger",
  },
  readRebuild: {
    method: 'GET',
    path: '/api/v1/receipts-rebuild',
    access: 'installation.manage',
    summary: 'Read how far the latest rebuild has come',
  },
  exportLedger: {
    method: 'GET',
    path: `${WORKSPACE}/ledger`,
    access: 'workspace.read',
    mediaType: 'application/jsonl',
    summary: 'Export the ledger with its signed checkpoints, as JSON Lines',
  },
  readLedgerKey: {
    method: 'GET',
    path: '/api/v1/ledger-key',
    access: 'token',
    summary: 'Read the public key that checks checkpoints, as PEM',
  },
} as const satisfies RoutesOf<UpkeepOperations>;
