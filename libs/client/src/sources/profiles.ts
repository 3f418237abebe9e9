import type { Source } from '#libs/api';
import { compileSender, type Profile, PROFILES } from '#libs/vendors';

/** Undefined only where the server is of a later version, and knows a vendor that this one does not. */
export function profileOfSource({ broker, connector, sender }: Omit<Source, 'subscriptions'>): Profile | undefined {
  if (sender) return compileSender(connector, sender);
  return PROFILES.find(({ provider }) => provider === (broker ?? connector));
}
