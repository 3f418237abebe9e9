import { accept, type Decision } from '#libs/model';
import type { Registration } from '#libs/relay-protocol';
import type { Settings } from '#libs/runtime';
import type { Effect, EventDefinitions } from '../store/decider.js';

export type RelayEvent = { type: 'RelayRegistered'; registration: Registration };

export const relayEvents: EventDefinitions<RelayEvent> = {
  RelayRegistered: {
    evolve: ({ registration }) => ({ kind: 'relay', id: '', entity: registration }),
    audit: () => ({ action: 'relay.register' }),
  },
};

/** A gateway that starts again with the same sign-in keeps its URL, even while the relay is unreachable. */
export function register(stored: Registration | undefined, reported: Registration): Decision<Effect<RelayEvent>> {
  const known = stored?.sign_in === reported.sign_in && (reported.url ?? stored.url) === stored.url;
  return accept({ events: known ? [] : [{ type: 'RelayRegistered', registration: reported }] });
}

/** The base URL of every webhook route. Null while the gateway has yet to register with its relay. */
export function gatewayUrlOf({ relayUrl, publicUrl }: Settings, stored: Registration | undefined): string | null {
  if (!relayUrl) return publicUrl;
  return stored?.url?.startsWith(`${relayUrl}/`) ? stored.url : null;
}
