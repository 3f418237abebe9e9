import type { NewMember } from '#libs/api/documents';
import type { MemberEntity, WorkspaceConfiguration } from '#libs/config';
import { accept, type Decision, formatInstant, type MemberRole, refuse } from '#libs/model';
import type { Effect, EventDefinition, EventDefinitions } from '../store/decider.js';
import { tokensRestingOn } from '../tokens/makers.js';
import type { TokenEvent } from '../tokens/rules.js';

type Saved = { type: 'MemberAdded'; member: MemberEntity } | { type: 'MemberChanged'; member: MemberEntity };
export type MemberEvent = Saved | { type: 'MemberRemoved'; member_id: string };
type Result = Decision<Effect<MemberEvent | TokenEvent>>;

const NOT_FOUND = refuse('not_found', 'member not found');

const saved: EventDefinition<Saved> = {
  evolve: ({ member }) => ({ kind: 'member', id: member.member_id, entity: member }),
  audit: ({ type, member: { member_id, role } }) => ({
    action: type === 'MemberAdded' ? 'member.create' : 'member.update',
    member_id,
    role,
  }),
};

export const memberEvents: EventDefinitions<MemberEvent> = {
  MemberAdded: saved,
  MemberChanged: saved,
  MemberRemoved: {
    evolve: ({ member_id }) => ({ kind: 'member', id: member_id, entity: null }),
    audit: ({ member_id }) => ({ action: 'member.delete', member_id }),
  },
};

/** Lowers ASCII letters only. Unicode's rules would turn the Kelvin sign into a "k", and so one address into another. */
export function normalEmail(email: string): string {
  return email.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
}

export function addMember(
  workspace: WorkspaceConfiguration,
  member_id: string,
  given: NewMember,
  nowMs: number,
): Result {
  const email = given.email ? normalEmail(given.email) : null;
  const group = given.group ?? null;
  if ((email === null) === (group === null)) return refuse('invalid', 'give either email or group');
  if ([...workspace.members.values()].some((member) => member.email === email && member.group === group))
    return refuse('conflict', `this ${email ? 'email' : 'group'} is a member already; change its role instead`);
  const member = { member_id, email, group, role: given.role, created_at: formatInstant(nowMs) };
  return accept({ events: [{ type: 'MemberAdded', member }] });
}

function revocations(workspace: WorkspaceConfiguration, memberId: string, keepTokens: boolean): TokenEvent[] {
  return keepTokens
    ? []
    : tokensRestingOn(workspace, memberId).map(({ token_id }) => ({ type: 'TokenRevoked', token_id }));
}

export function changeMember(
  workspace: WorkspaceConfiguration,
  memberId: string,
  role: MemberRole,
  keepTokens: boolean = false,
): Result {
  const member = workspace.members.get(memberId);
  if (!member) return NOT_FOUND;
  if (member.role === role) return accept({ events: [] });
  return accept({
    events: [...revocations(workspace, memberId, keepTokens), { type: 'MemberChanged', member: { ...member, role } }],
  });
}

export function removeMember(
  workspace: WorkspaceConfiguration,
  member_id: string,
  keepTokens: boolean = false,
): Result {
  if (!workspace.members.has(member_id)) return NOT_FOUND;
  return accept({ events: [...revocations(workspace, member_id, keepTokens), { type: 'MemberRemoved', member_id }] });
}
