import { DAY_MS, MINUTE_MS, STEM, timeOfStem } from '#libs/model';

export const MAX_KEY_LIFE_MS = 30 * DAY_MS;

/** A key that Hookwell's tools mint starts this far in the past, in case their clock is ahead of the gateway's. */
export const CLOCK_ALLOWANCE_MS = 5 * MINUTE_MS;

/**
 * Whether the CLI, `apply` or the console chose this key's window, as opposed to a caller of the REST API. Their
 * versions carry the time of minting, and the window is the full 30 days from just before that time.
 */
export function isMintedKey(key: { version: string; not_before_ms: number; not_after_ms: number }): boolean {
  const stem = key.version.slice('key_'.length);
  return (
    key.version.startsWith('key_') &&
    STEM.test(stem) &&
    key.not_after_ms - key.not_before_ms === MAX_KEY_LIFE_MS &&
    key.not_before_ms >= timeOfStem(stem) - CLOCK_ALLOWANCE_MS
  );
}
