import { keyExpiryMs, type SourceSettings } from '#libs/api';
import type { KeyEntity } from '#libs/config';
import type { PreparedKey } from '#libs/signatures';

export interface OpenedKey extends KeyEntity {
  /** Undefined if the envelope cannot be opened, or holds no key for the profile's scheme. */
  key: PreparedKey | undefined;
}

export interface KeyChoice {
  /** The keys to try. The valid ones come first, since a rotation may install an expired key's secret again. */
  keys: (OpenedKey & { key: PreparedKey })[];
  /** The versions of those that have expired. What they verify is held instead of admitted. */
  expired: string[];
  /** A key that should be tried cannot be, so a signature that fails may still be right. */
  unreadable: boolean;
}

function isReadable(opened: OpenedKey): opened is OpenedKey & { key: PreparedKey } {
  return opened.key !== undefined;
}

/** `opened` has the current key first, and then the earlier ones from the newest. */
export function chooseKeys(
  opened: readonly OpenedKey[],
  source: Pick<SourceSettings, 'key_policy'>,
  nowMs: number,
): KeyChoice {
  // Only a start that was in the future when it was stored is waited for, so a clock that steps back refuses nothing.
  const started = opened.filter((key) => !key.scheduled || key.not_before_ms <= nowMs || source.key_policy === 'renew');
  const valid = started.filter(
    (key) => nowMs < (key === opened[0] ? keyExpiryMs(source, key.not_after_ms) : key.not_after_ms),
  );
  const expired = started.filter(
    (key) => !valid.includes(key) && (key === started[0] || nowMs < (key.held_until_ms ?? 0)),
  );
  const keys = valid.concat(expired).filter(isReadable);
  return { keys, expired: expired.map((key) => key.version), unreadable: keys.length < valid.length + expired.length };
}
