import type { MemberRole } from '#libs/model';
import type { MemberChange, NewMember } from '../documents/members.js';
import { type InWorkspace, type RoutesOf, WORKSPACE } from './route.js';

/** Gives a role to one person, or to everyone in a group. */
export interface Membership {
  member_id: string;
  email: string | null;
  group: string | null;
  role: MemberRole;
  created_at: string;
}

interface InMember extends InWorkspace {
  member_id: string;
}

export interface MemberOperations {
  listMembers: { params: InWorkspace; answer: { members: Membership[] } };
  createMember: { params: InWorkspace; body: NewMember; answer: Membership };
  changeMember: { params: InMember; body: MemberChange; answer: Membership };
  deleteMember: { params: InMember; answer: { members: Membership[] } };
}

const MEMBERS = { path: `${WORKSPACE}/members`, access: 'token.manage' } as const;
const MEMBER = { ...MEMBERS, path: `${MEMBERS.path}/:member_id` } as const;

export const memberRoutes = {
  listMembers: { ...MEMBERS, method: 'GET', summary: 'List the people and groups that may sign in' },
  createMember: { ...MEMBERS, method: 'POST', status: 201, summary: 'Give a role to a verified email or a group' },
  changeMember: { ...MEMBER, method: 'PATCH', summary: "Change a member's role, also in the sessions that are open" },
  deleteMember: { ...MEMBER, method: 'DELETE', summary: 'Remove a member, and end the access of their sessions' },
} as const satisfies RoutesOf<MemberOperations>;
