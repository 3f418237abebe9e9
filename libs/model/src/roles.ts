export const ROLES = ['viewer', 'agent', 'worker', 'support', 'developer', 'admin', 'operator'] as const;
export type Role = (typeof ROLES)[number];

/** The roles of people who sign in. Each may do all that the ones before it may. */
export const MEMBER_ROLES = ['viewer', 'support', 'developer', 'admin'] as const;
export type MemberRole = (typeof MEMBER_ROLES)[number];

const SUPPORT = ['workspace.read', 'body.read', 'run.retry'] as const;
const DEVELOPER = [...SUPPORT, 'run.manage', 'run.work', 'routine.propose', 'routine.manage'] as const;
const ADMIN = [...DEVELOPER, 'body.unmask', 'body.erase', 'connection.manage', 'token.manage'] as const;
const OPERATOR = [...ADMIN, 'workspace.create', 'workspace.delete', 'installation.manage'] as const;

export type Permission = (typeof OPERATOR)[number];

export const PERMISSIONS: Record<Role, readonly Permission[]> = {
  viewer: ['workspace.read'],
  agent: ['workspace.read', 'routine.propose'],
  worker: ['run.work'],
  support: SUPPORT,
  developer: DEVELOPER,
  admin: ADMIN,
  operator: OPERATOR,
};

/** What each role may do, for help texts and the console. */
export const ROLE_SUMMARIES: Record<Role, string> = {
  viewer: 'Reads everything but bodies and secrets.',
  agent: 'Reads as a viewer does, and proposes routines for a person to accept.',
  worker: 'Claims runs and reports their outcomes.',
  support: 'Reads bodies and replies, masked, and retries and replays runs.',
  developer: 'Does what support does, manages routines, and claims runs.',
  admin: 'Does everything in this workspace.',
  operator: 'Is an admin of every workspace, and makes and deletes workspaces.',
};

/** Who did something: a token, or a person who signed in. */
export interface Actor {
  /** The id of the token, or of the person's session. */
  token_id: string;
  name: string;
  role: Role;
  /** Only a person has one. Their identity provider has verified it. */
  email?: string;
}

/** The holder of `HOOKWELL_OPERATOR_TOKEN`. */
export const FIRST_OPERATOR: Actor = { token_id: 'tok_operator', name: 'operator', role: 'operator' };

export function permits(role: Role, permission: Permission): boolean {
  return PERMISSIONS[role].includes(permission);
}
