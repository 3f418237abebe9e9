import { hash } from 'node:crypto';
import type { UnchainedEvent } from './events.js';
import { unhashedText } from './text.js';

/** The end of a workspace's ledger. */
export interface Head {
  position: number;
  hash: string;
}

export const EMPTY_HEAD: Head = { position: 0, hash: '0'.repeat(64) };

const HASH_FIELD = ',"chainhash":"';
const SUFFIX_LENGTH = HASH_FIELD.length + EMPTY_HEAD.hash.length + '"}'.length;

function link(previousHash: string, text: string): { line: string; hash: string } {
  const hashed = previousHash + text;
  const chainhash = hash('sha256', hashed);
  // V8 flattens a concatenated string to hash it. Slicing the line from that string saves flattening it again.
  return { line: `${hashed.slice(previousHash.length)}${HASH_FIELD}${chainhash}"}`, hash: chainhash };
}

/** Hashes the text that is stored, so that checking it needs no canonical form of JSON. */
export function chain(previousHash: string, event: UnchainedEvent): { line: string; hash: string } {
  return link(previousHash, unhashedText(event));
}

/** The line's hash if it follows `previousHash` unchanged, else undefined. */
export function follows(previousHash: string, line: string): string | undefined {
  const expected = link(previousHash, line.slice(0, -SUFFIX_LENGTH));
  return expected.line === line ? expected.hash : undefined;
}
