import { hash } from 'node:crypto';

/** Tokens are long and random, so a plain hash cannot be reversed by guessing. */
export function hashToken(token: string): string {
  return hash('sha256', token);
}
