import type { TokenEntity, WorkspaceConfiguration } from '#libs/config';
import { accept, type Actor, type Decision, refuse, type Role } from '#libs/model';
import type { Effect, EventDefinitions } from '../store/decider.js';

export type TokenEvent = { type: 'TokenIssued'; token: TokenEntity } | { type: 'TokenRevoked'; token_id: string };

export const tokenEvents: EventDefinitions<TokenEvent> = {
  TokenIssued: {
    evolve: ({ token }) => ({ kind: 'token', id: token.token_id, entity: token }),
    audit: ({ token }) => ({ action: 'token.create', token_id: token.token_id }),
  },
  TokenRevoked: {
    evolve: ({ token_id }) => ({ kind: 'token', id: token_id, entity: null }),
    audit: ({ token_id }) => ({ action: 'token.delete', token_id }),
  },
};

/** An operator's token reaches every workspace, so a workspace's admin can neither issue nor revoke one. */
function within(actor: Actor, role: Role, event: TokenEvent): Decision<Effect<TokenEvent>> {
  if (role === 'operator' && actor.role !== 'operator')
    return refuse('forbidden', "only an operator manages operators' tokens");
  return accept({ events: [event] });
}

export function issueToken(actor: Actor, token: TokenEntity): Decision<Effect<TokenEvent>> {
  return within(actor, token.role, { type: 'TokenIssued', token });
}

export function revokeToken(
  workspace: WorkspaceConfiguration,
  actor: Actor,
  token_id: string,
): Decision<Effect<TokenEvent>> {
  const token = workspace.tokens.get(token_id);
  return token ? within(actor, token.role, { type: 'TokenRevoked', token_id }) : refuse('not_found', 'token not found');
}
