import type { Expectation, PreparedKey } from '#libs/signatures';
import type { OpenedKey } from './inlets.js';

export interface KeyChoice {
  keys: Expectation['keys'];
  /** No key is active, and these are the ones that were last. What they verify must not be admitted. */
  expired: boolean;
  /** A key that should be tried cannot be, so a signature that fails may still be right. */
  unreadable: boolean;
}

function isReadable(opened: OpenedKey): opened is OpenedKey & { key: PreparedKey } {
  return opened.key !== undefined;
}

export function chooseKeys(opened: readonly OpenedKey[], nowMs: number): KeyChoice {
  const active = opened.filter((key) => key.not_before_ms <= nowMs && nowMs < key.not_after_ms);
  const chosen = active.length > 0 ? active : opened.filter((key) => key.not_before_ms <= nowMs).slice(0, 1);
  const keys = chosen.filter(isReadable);
  return { keys, expired: active.length === 0, unreadable: keys.length < chosen.length };
}
