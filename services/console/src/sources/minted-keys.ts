import { useState } from 'react';
import type { KeyWindow } from '#libs/api';

export interface MintedKeys {
  /** Call it before the key is sent. */
  remember: (key: { version: string }, secret: string) => void;
  /** Undefined if the key was made elsewhere. */
  secretOf: (key: KeyWindow | undefined) => string | undefined;
}

/**
 * The secrets of the keys that one form has sent. A key's version is made in the browser, so the stored version tells
 * whose secret is in use, even where a request's answer was lost or another tab came first.
 */
export function useMintedKeys(): MintedKeys {
  const [secrets, setSecrets] = useState<ReadonlyMap<string, string>>(new Map());
  return {
    remember: ({ version }, secret) => setSecrets((earlier) => new Map(earlier).set(version, secret)),
    secretOf: (key) => key && secrets.get(key.version),
  };
}
