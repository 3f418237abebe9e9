import { hash, timingSafeEqual } from 'node:crypto';

/** Compares in constant time. A digest's length is public, so unequal lengths may fail early. */
export function sameDigest(offered: string, expected: string): boolean {
  const [left, right] = [Buffer.from(offered), Buffer.from(expected)];
  return left.length === right.length && timingSafeEqual(left, right);
}

/** Compares in constant time. A secret's length must not leak, so this compares hashes. */
export function sameSecret(offered: string, expected: string): boolean {
  return sameDigest(hash('sha256', offered), hash('sha256', expected));
}
