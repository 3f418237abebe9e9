import type { FastifyRequest } from 'fastify';
import type { Route } from '#libs/api';
import { type Configuration, hashToken, type SessionEntity, type WorkspaceConfiguration } from '#libs/config';
import {
  accept,
  type Actor,
  type Decision,
  FIRST_OPERATOR,
  MEMBER_ROLES,
  permits,
  refuse,
  type Role,
} from '#libs/model';

export interface Caller {
  /** A person's role is the one in the path's workspace, or else their highest. */
  actor: Actor;
  /** Undefined for a workspace that the caller does not reach. */
  roleIn: (workspaceId: string) => Role | undefined;
  configuration: Configuration;
}

export type ApiRequest = FastifyRequest<{ Params: Record<string, string> }> & { caller?: Caller };

/** A caller who may act in the path's workspace. */
export interface Member extends Caller {
  workspace: WorkspaceConfiguration;
}

export const UNAUTHENTICATED = refuse('unauthenticated', 'a valid bearer token is required');

export function bearerToken(authorization: string | undefined): string | undefined {
  return /^Bearer +(\S+)$/i.exec(authorization ?? '')?.[1];
}

function hasExpired({ expires_at }: { expires_at?: string }): boolean {
  return expires_at !== undefined && Date.parse(expires_at) <= Date.now();
}

/** The highest role of the session's members that still exist in these workspaces. */
function roleOf({ workspaces }: Configuration, session: SessionEntity, workspaceIds: string[]): Role | undefined {
  const roles = workspaceIds.flatMap((workspaceId) => {
    const members = workspaces.get(workspaceId)?.members;
    return members ? session.member_ids[workspaceId]?.map((id) => members.get(id)?.role) : [];
  });
  return MEMBER_ROLES.findLast((role) => roles.includes(role));
}

function identifyPerson(configuration: Configuration, tokenHash: string): Caller | undefined {
  const known = configuration.sessionsByHash.get(tokenHash);
  if (!known || hasExpired(known.session)) return undefined;
  const { person, session } = known;
  const role = roleOf(configuration, session, Object.keys(session.member_ids));
  return (
    role && {
      actor: { token_id: session.session_id, name: person.name, role, email: person.email },
      roleIn: (workspaceId) => roleOf(configuration, session, [workspaceId]),
      configuration,
    }
  );
}

export function identify(configuration: Configuration, authorization: string | undefined): Caller | undefined {
  const token = bearerToken(authorization);
  if (!token) return undefined;
  const tokenHash = hashToken(token);
  if (tokenHash === configuration.installation?.operator_token_hash)
    return { actor: FIRST_OPERATOR, roleIn: () => 'operator', configuration };
  const known = configuration.tokensByHash.get(tokenHash);
  if (!known) return identifyPerson(configuration, tokenHash);
  if (hasExpired(known.token)) return undefined;
  const { token_id, name, role } = known.token;
  return {
    actor: { token_id, name, role },
    roleIn: (workspaceId) => (role === 'operator' || workspaceId === known.workspaceId ? role : undefined),
    configuration,
  };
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
  const role = workspaceId === undefined ? caller.actor.role : workspace && caller.roleIn(workspaceId);
  if (!role) return refuse('not_found', 'workspace not found');
  const needed = access === 'token' ? [] : [access].flat();
  if (needed.length > 0 && !needed.some((permission) => permits(role, permission))) {
    return refuse('forbidden', `this needs the permission ${needed.join(' or ')}`);
  }
  return accept({ ...caller, actor: { ...caller.actor, role }, workspace });
}
