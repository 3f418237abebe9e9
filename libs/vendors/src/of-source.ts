import { compileSender } from './custom/compile.js';
import type { Profile } from './profile.js';
import { PROFILES } from './registry.js';

/** What a source, as the API lists it, says of who sends to it. */
interface SourceKind {
  broker: string | null;
  connector: string;
  sender?: Parameters<typeof compileSender>[1] | null | undefined;
}

/** Undefined only where the server is of a later version, and knows a vendor that this one does not. */
export function profileOfSource({ broker, connector, sender }: SourceKind): Profile | undefined {
  if (sender) return compileSender(connector, sender);
  return PROFILES.find(({ provider }) => provider === (broker ?? connector));
}
