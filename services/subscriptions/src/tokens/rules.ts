import type { TokenEntity, WorkspaceConfiguration } from '#libs/config';
import { accept, type Actor, type Decision, FIRST_OPERATOR, refuse, type Role } from '#libs/model';
import type { Effect, EventDefinitions } from '../store/decider.js';
import { adminsOf } from './makers.js';

export type TokenEvent = { type: 'TokenIssued'; token: TokenEntity } | { type: 'TokenRevoked'; token_id: string };

export const tokenEvents: EventDefinitions<TokenEvent> = {
  TokenIssued: {
    evolve: ({ token }) => ({ kind: 'token', id: token.token_id, entity: token }),
    audit: ({ token }) => ({ action: 'token.create', token_id: token.token_id, role: token.role }),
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

/** A taken name gets a number rather than a refusal: a script that replaces a token makes the new one first. */
function freeName({ tokens }: WorkspaceConfiguration, wanted: string): string {
  const taken = new Set([FIRST_OPERATOR, ...tokens.values()].map(({ name }) => name.trim().toLowerCase()));
  let name = wanted.trim();
  for (let number = 2; taken.has(name.toLowerCase()); number++) name = `${wanted.trim()} (${number})`;
  return name;
}

export function issueToken(
  workspace: WorkspaceConfiguration,
  actor: Actor,
  token: TokenEntity,
): Decision<Effect<TokenEvent>> {
  if (token.expires_at && Date.parse(token.expires_at) <= Date.parse(token.created_at))
    return refuse('invalid', 'expires_at must be in the future');
  // The caller was removed while this request waited for its turn.
  if (token.made_by && adminsOf(workspace, token.made_by).length === 0 && !workspace.tokens.has(actor.token_id))
    return refuse('forbidden', 'you are no longer an admin of this workspace');
  return within(actor, token.role, { type: 'TokenIssued', token: { ...token, name: freeName(workspace, token.name) } });
}

export function revokeToken(
  workspace: WorkspaceConfiguration,
  actor: Actor,
  token_id: string,
): Decision<Effect<TokenEvent>> {
  const token = workspace.tokens.get(token_id);
  return token ? within(actor, token.role, { type: 'TokenRevoked', token_id }) : refuse('not_found', 'token not found');
}
