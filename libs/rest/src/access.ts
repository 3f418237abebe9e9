import type { Route } from '#libs/api';
import { type Configuration, hashToken, type WorkspaceConfiguration } from '#libs/config';
import { accept, type Actor, type Decision, FIRST_OPERATOR, permits, refuse } from '#libs/model';

export interface Caller {
  actor: Actor;
  /** The workspace that the token belongs to. Null for an operator's token, which reaches them all. */
  homeId: string | null;
  configuration: Configuration;
}

/** A caller who may act in the path's workspace. */
export interface Member extends Caller {
  workspace: WorkspaceConfiguration;
}

export const UNAUTHENTICATED = refuse('unauthenticated', 'a valid bearer token is required');

export function bearerToken(authorization: string | undefined): string | undefined {
  return /^Bearer +(\S+)$/i.exec(authorization ?? '')?.[1];
}

export function identify(configuration: Configuration, authorization: string | undefined): Caller | undefined {
  const token = bearerToken(authorization);
  if (!token) return undefined;
  const tokenHash = hashToken(token);
  if (tokenHash === configuration.installation?.operator_token_hash)
    return { actor: FIRST_OPERATOR, homeId: null, configuration };
  const known = configuration.tokensByHash.get(tokenHash);
  if (!known) return undefined;
  const { token_id, name, role } = known.token;
  return { actor: { token_id, name, role }, homeId: role === 'operator' ? null : known.workspaceId, configuration };
}

/** Checks the workspace (404) before the permission (403), so a token cannot tell which other workspaces exist. */
export function authorize(
  configuration: Configuration,
  access: Exclude<Route['access'], 'public'>,
  request: { authorization?: string; workspaceId?: string },
): Decision<Caller | Member> {
  const caller = identify(configuration, request.authorization);
  if (!caller) return UNAUTHENTICATED;
  const { workspaceId } = request;
  const workspace = workspaceId === undefined ? undefined : configuration.workspaces.get(workspaceId);
  if (workspaceId !== undefined && (!workspace || (caller.homeId ?? workspaceId) !== workspaceId)) {
    return refuse('not_found', 'workspace not found');
  }
  const needed = access === 'token' ? [] : [access].flat();
  if (needed.length > 0 && !needed.some((permission) => permits(caller.actor.role, permission))) {
    return refuse('forbidden', `this needs the permission ${needed.join(' or ')}`);
  }
  return accept({ ...caller, workspace });
}
