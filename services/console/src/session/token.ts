import { useSyncExternalStore } from 'react';

const KEY = 'hookwell.token';
const CHANGED = 'hookwell:token';

let reason: string | undefined;

function subscribe(onChange: () => void): () => void {
  const stop = new AbortController();
  // `storage` comes from other tabs, so a page that waits at the sign-in form goes on when a link is opened beside it.
  for (const type of ['storage', CHANGED]) addEventListener(type, onChange, { signal: stop.signal });
  return () => stop.abort();
}

export function storedToken(): string | null {
  return localStorage.getItem(KEY);
}

/** A person's session, as opposed to a token that was made for someone. */
export function hasSession(): boolean {
  return storedToken()?.startsWith('hws_') ?? false;
}

export function signIn(token: string): void {
  reason = undefined;
  localStorage.setItem(KEY, token);
  dispatchEvent(new Event(CHANGED));
}

export function signOut(why?: string): void {
  reason = why;
  localStorage.removeItem(KEY);
  dispatchEvent(new Event(CHANGED));
}

export function useToken(): string | null {
  return useSyncExternalStore(subscribe, storedToken);
}

/** Why the user is not signed in, unless it was their choice. */
export function useSignOutReason(): string | undefined {
  return useSyncExternalStore(subscribe, () => reason);
}
