export const ROLES = ['viewer', 'agent', 'worker', 'admin', 'operator'] as const;
export type Role = (typeof ROLES)[number];

const ADMIN_PERMISSIONS = [
  'workspace.read',
  'routine.propose',
  'run.work',
  'connection.manage',
  'routine.manage',
  'run.manage',
  'token.manage',
] as const;

export type Permission = (typeof ADMIN_PERMISSIONS)[number] | 'workspace.create' | 'installation.manage';

const PERMISSIONS: Record<Role, readonly Permission[]> = {
  viewer: ['workspace.read'],
  agent: ['workspace.read', 'routine.propose'],
  worker: ['run.work'],
  admin: ADMIN_PERMISSIONS,
  operator: [...ADMIN_PERMISSIONS, 'workspace.create', 'installation.manage'],
};

/** Who did something: the token that was presented. */
export interface Actor {
  token_id: string;
  name: string;
  role: Role;
}

/** The holder of `HOOKWELL_OPERATOR_TOKEN`. */
export const FIRST_OPERATOR: Actor = { token_id: 'tok_operator', name: 'operator', role: 'operator' };

export function permits(role: Role, permission: Permission): boolean {
  return PERMISSIONS[role].includes(permission);
}
