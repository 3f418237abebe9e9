import { type KeyObject, sign, verify } from 'node:crypto';

const VERSION = 1;
const OPENING = '{"hookwell":"';
const SIGNATURE_FIELD = ',"signature":"';

export interface Claim {
  /** A `checkpoint` fixes the chain up to an entry, a `start` says where retention cut it, and an `end` closes an export. */
  hookwell: 'start' | 'checkpoint' | 'end';
  workspace_id: string;
  position: number;
  chainhash: string;
  /** The checkpoint before this one, so that none can be taken out. */
  previous?: { position: number; chainhash: string };
  signed_at: string;
}

/** A signed line about a workspace's ledger. */
export interface Statement extends Claim {
  version: number;
}

export function signStatement(privateKey: KeyObject, { hookwell, ...claim }: Claim): string {
  const text = JSON.stringify({ hookwell, version: VERSION, ...claim }).slice(0, -1);
  return `${text}${SIGNATURE_FIELD}${sign(null, Buffer.from(text), privateKey).toString('base64')}"}`;
}

export function isStatement(line: string): boolean {
  return line.startsWith(OPENING);
}

/** Without checking its signature. */
export function parseStatement(line: string): Statement {
  return JSON.parse(line) as Statement;
}

/** Undefined unless this key signed exactly this line. */
export function openStatement(publicKey: KeyObject, line: string): Statement | undefined {
  const [, text, signature = ''] = /^(.*),"signature":"([\w+/]{86}==)"\}$/.exec(line) ?? [];
  const signed = text && verify(null, Buffer.from(text), publicKey, Buffer.from(signature, 'base64'));
  const statement = signed ? parseStatement(line) : undefined;
  return statement?.version === VERSION ? statement : undefined;
}
