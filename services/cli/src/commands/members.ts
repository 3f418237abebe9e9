import { type Command, Option } from 'commander';
import type { Membership } from '#libs/api';
import { MEMBER_ROLES, type MemberRole } from '#libs/model';
import { choose } from '../shared/choose.js';
import { type Client, connect } from '../shared/client.js';
import { confirm, type Confirmable, yesOption } from '../shared/confirm.js';
import { commandInWorkspace, note } from '../shared/output.js';
import { withRole } from '../shared/roles.js';
import { listVerb, type Options, printDone, printList, verb } from '../shared/verbs.js';

function nameOf({ email, group }: Membership): string {
  return email ?? group!;
}

async function find(client: Client, wanted: string): Promise<Membership> {
  const { members } = await client.call('listMembers', {});
  return choose('member', wanted, members, (member) => ({ id: member.member_id, name: nameOf(member) }));
}

async function list(options: Options): Promise<void> {
  const answer = await connect(options).call('listMembers', {});
  printList(options, answer, {
    headings: ['NAME', 'KIND', 'ROLE', 'ADDED', 'MEMBER'],
    rows: answer.members.map((each) => [
      nameOf(each),
      each.email ? 'person' : 'group',
      each.role,
      each.created_at,
      each.member_id,
    ]),
    empty: `No members yet. "${commandInWorkspace('members add EMAIL --role ROLE')}" adds one.`,
  });
}

async function add(name: string, options: Options & { role: MemberRole; group?: boolean }): Promise<void> {
  const client = connect(options);
  const { role, group } = options;
  const member = await client.call('createMember', { body: group ? { group: name, role } : { email: name, role } });
  printDone(options, member, `Added ${nameOf(member)} as ${role}. It applies from their next sign-in.`);
  if (!(await client.call('readSignIn', {})).oidc_login_url)
    note('Nobody can sign in yet: the server has no HOOKWELL_OIDC_ISSUER.');
}

interface Leaving extends Options, Confirmable {
  keepTokens?: boolean;
}

/** Empty if no token goes. */
function revocationWarning({ tokens }: Membership, { keepTokens }: Leaving): string {
  if (keepTokens || tokens.length === 0) return '';
  return `The tokens that they made will stop working, unless you add --keep-tokens: ${tokens.join(', ')}.`;
}

function queryOf({ keepTokens }: Leaving): { keep_tokens?: 'true' } {
  return keepTokens ? { keep_tokens: 'true' } : {};
}

async function edit(wanted: string, options: Leaving & { role: MemberRole }): Promise<void> {
  const client = connect(options);
  const { role } = options;
  const found = await find(client, wanted);
  const warning = revocationWarning(found, options);
  if (warning && role !== found.role) await confirm(options, warning);
  const member = await client.call('changeMember', {
    member_id: found.member_id,
    query: queryOf(options),
    body: { role },
  });
  printDone(options, member, `${nameOf(member)} now has the role ${member.role}.`);
}

async function remove(wanted: string, options: Leaving): Promise<void> {
  const client = connect(options);
  const member = await find(client, wanted);
  const warning = revocationWarning(member, options);
  await confirm(options, `${nameOf(member)} will lose the role ${member.role} at once. ${warning}`.trim());
  const answer = await client.call('deleteMember', { member_id: member.member_id, query: queryOf(options) });
  printDone(options, answer, `Removed ${nameOf(member)}${warning && `, and revoked ${member.tokens.join(', ')}`}.`);
}

function withKeepTokens(command: Command): Command {
  return command.option('--keep-tokens', 'do not revoke the tokens that they made as an admin').addOption(yesOption());
}

export function define(command: Command): void {
  listVerb(command, 'list the people and groups that may sign in').action(list);
  withRole(verb(command, 'add <email>', 'give a role to a person or a group'), MEMBER_ROLES)
    .addOption(new Option('--group', "it is the name of one of the identity provider's groups, not an email"))
    .action(add);
  withKeepTokens(withRole(verb(command, 'edit <member>', "change a member's role"), MEMBER_ROLES)).action(edit);
  withKeepTokens(verb(command, 'remove <member>', 'remove a member, with their sessions and tokens')).action(remove);
}
