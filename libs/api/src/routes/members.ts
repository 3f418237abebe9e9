import type { MemberRole } from '#libs/model';
import type { KeepTokensFlag, MemberChange, NewMember } from '../documents/members.js';
import { type InWorkspace, type RoutesOf, WORKSPACE } from './route.js';

/** Gives a role to one person, or to everyone in a group. */
export interface Membership {
  member_id: string;
  email: string | null;
  group: string | null;
  role: MemberRole;
  created_at: string;
  /** Changes whenever it does. Give it as `?version=` with a change, to undo nobody else's. */
  version: string;
  /** The names of the tokens that are revoked if this member is removed, or stops being an admin. */
  tokens: string[];
}

interface InMember extends InWorkspace {
  member_id: string;
}

export interface MemberOperations {
  listMembers: { params: InWorkspace; answer: { members: Membership[] } };
  createMember: { params: InWorkspace; body: NewMember; answer: Membership };
  changeMember: { params: InMember; query: KeepTokensFlag; body: MemberChange; answer: Membership };
  deleteMember: { params: InMember; query: KeepTokensFlag; answer: { members: Membership[] } };
}

const MEMBERS = { path: `${WORKSPACE}/members`, access: 'token.manage' } as const;
const MEMBER = { ...MEMBERS, path: `${MEMBERS.path}/:member_id` } as const;

export const memberRoutes = {
  listMembers: { ...MEMBERS, method: 'GET', summary: 'List the people and groups that may sign in' },
  createMember: {
    idempotent: true,
    ...MEMBERS,
    method: 'POST',
    status: 201,
    summary: 'Give a role to a verified email or a group',
  },
  changeMember: { ...MEMBER, method: 'PATCH', summary: "Change a member's role, also in the sessions that are open" },
  deleteMember: {
    ...MEMBER,
    method: 'DELETE',
    summary: 'Remove a member, and end their sessions and the tokens that they made',
  },
} as const satisfies RoutesOf<MemberOperations>;
