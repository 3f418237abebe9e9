/** When a subscription's current key stops admitting deliveries: never, if its connection's policy is `renew`. */
export function keyExpiryMs({ key_policy }: { key_policy?: string }, notAfterMs: number): number {
  return key_policy === 'renew' ? Infinity : notAfterMs;
}
