// A token must not let a person keep the access that they have lost, so it lasts only while its maker is an admin.
import type { MemberEntity, TokenEntity, WorkspaceConfiguration } from '#libs/config';
import type { Member } from '#libs/rest';

type Maker = NonNullable<TokenEntity['made_by']>;

/** The person behind a caller: the one who signed in, or the one who made the caller's token. */
export function makerOf({ actor: { email, token_id }, workspace, configuration }: Member): Maker | undefined {
  if (email === undefined) return workspace.tokens.get(token_id)?.made_by;
  const session = configuration.people.get(email)?.sessions.find(({ session_id }) => session_id === token_id);
  return { email, member_ids: session?.member_ids[workspace.id] ?? [] };
}

/** The members by which this person is an admin. */
export function adminsOf({ members }: WorkspaceConfiguration, { email, member_ids }: Maker): MemberEntity[] {
  return [...members.values()].filter(
    (member) => member.role === 'admin' && (member.email === email || member_ids.includes(member.member_id)),
  );
}

/** The tokens whose maker is an admin by this member alone. */
export function tokensRestingOn(workspace: WorkspaceConfiguration, memberId: string): TokenEntity[] {
  return [...workspace.tokens.values()].filter(({ made_by }) => {
    const admins = made_by ? adminsOf(workspace, made_by) : [];
    return admins.length === 1 && admins[0]!.member_id === memberId;
  });
}
