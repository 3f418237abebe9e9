import type { Configuration, PersonEntity, SessionEntity } from '#libs/config';
import { accept, type Decision, formatInstant, HOUR_MS, refuse } from '#libs/model';
import { normalEmail } from '../members/rules.js';
import type { Effect, EventDefinition, EventDefinitions } from '../store/decider.js';

const SESSION_MS = 8 * HOUR_MS;
const MAX_SESSIONS = 10;
const MAX_NAME_LENGTH = 200;

/** Who the identity provider says that someone is. */
export interface Identity {
  email: string;
  name: string;
  groups: string[];
}

/** Each carries the person as they are afterwards. */
export type SessionEvent =
  { type: 'SessionStarted'; person: PersonEntity } | { type: 'SessionEnded'; person: PersonEntity };

const saved: EventDefinition<SessionEvent> = {
  evolve: ({ person }) => ({ kind: 'person', id: person.email, entity: person }),
  audit: ({ type }) => ({ action: type === 'SessionStarted' ? 'session.start' : 'session.end' }),
};

export const sessionEvents: EventDefinitions<SessionEvent> = { SessionStarted: saved, SessionEnded: saved };

type Claims = Record<string, unknown>;

/** Undefined without a verified email. An email and its `email_verified` count only if they come from the same place. */
export function identityOf(idToken: Claims, userInfo: Claims): Identity | undefined {
  const { email, email_verified } = idToken.email && 'email_verified' in idToken ? idToken : userInfo;
  // Some providers write the boolean as a string.
  if (typeof email !== 'string' || email === '' || (email_verified !== true && email_verified !== 'true'))
    return undefined;
  const { name, groups } = { ...userInfo, ...idToken };
  return {
    email: normalEmail(email),
    name: (typeof name === 'string' && name.trim().slice(0, MAX_NAME_LENGTH)) || email,
    groups: [groups].flat().filter((group) => typeof group === 'string'),
  };
}

/** The ids of the members that someone is, by workspace. */
function membershipsOf({ workspaces }: Configuration, { email, groups }: Identity): SessionEntity['member_ids'] {
  const matches = [...workspaces.values()].map(({ id, members }): [string, string[]] => [
    id,
    [...members.values()]
      .filter((member) => (member.group === null ? member.email === email : groups.includes(member.group)))
      .map(({ member_id }) => member_id),
  ]);
  return Object.fromEntries(matches.filter(([, ids]) => ids.length > 0));
}

/** Also drops the person's expired sessions, and their oldest if they have too many. */
export function startSession(
  configuration: Configuration,
  identity: Identity,
  token: Pick<SessionEntity, 'session_id' | 'token_hash'>,
  nowMs: number,
): Decision<Effect<SessionEvent>> {
  const member_ids = membershipsOf(configuration, identity);
  if (Object.keys(member_ids).length === 0) return refuse('forbidden', 'not a member of any workspace');
  const { email, name } = identity;
  const open = configuration.people.get(email)?.sessions.filter(({ expires_at }) => Date.parse(expires_at) > nowMs);
  const session = { ...token, member_ids, expires_at: formatInstant(nowMs + SESSION_MS) };
  const sessions = [...(open ?? []), session].slice(-MAX_SESSIONS);
  return accept({ events: [{ type: 'SessionStarted', person: { email, name, sessions } }] });
}

export function endSession(
  { people }: Configuration,
  email: string,
  sessionId: string,
): Decision<Effect<SessionEvent>> {
  const person = people.get(email);
  const sessions = person?.sessions.filter(({ session_id }) => session_id !== sessionId) ?? [];
  return accept({ events: person ? [{ type: 'SessionEnded', person: { ...person, sessions } }] : [] });
}
