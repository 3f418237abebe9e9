/** When a subscription's current key stops admitting deliveries: never, if its connection's policy is `renew`. */
export function keyExpiryMs({ key_policy }: { key_policy?: string }, notAfterMs: number): number {
  return key_policy === 'renew' ? Infinity : notAfterMs;
}

/** Starts the version of a key whose secret nobody knows. It lets a URL answer before its vendor gives the secret. */
export const PLACEHOLDER_PREFIX = 'placeholder_';

export function isPlaceholder(key: { version: string }): boolean {
  return key.version.startsWith(`${PLACEHOLDER_PREFIX}key_`);
}
