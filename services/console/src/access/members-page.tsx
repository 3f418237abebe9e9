import { Plus, Users } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Membership } from '#libs/api';
import { checked, type KeepTokensFlag, NewMember } from '#libs/api/documents';
import { MEMBER_ROLES, type MemberRole } from '#libs/model';
import { useAction, useApi } from '../session/hooks.js';
import { useSession } from '../session/session.js';
import { ConflictNotice, useConflict } from '../ui/conflict.js';
import { FormDialog, Opens } from '../ui/dialog.js';
import { Empty } from '../ui/empty.js';
import { Choices, TextField } from '../ui/fields.js';
import { Loaded } from '../ui/loaded.js';
import { Notice } from '../ui/notice.js';
import { Page } from '../ui/page.js';
import { Table } from '../ui/table.js';
import { Badge, Time } from '../ui/text.js';
import { RoleField } from './role-field.js';

const KINDS = [
  ['email', 'A person'],
  ['group', 'A group'],
] as const;

const TOKEN_FATES = [
  ['false', 'Revoke them'],
  ['true', 'Keep them working'],
] as const;

const NAME_FIELDS = {
  email: { label: 'Email', hint: 'The identity provider must have verified it.' },
  group: { label: 'Group', hint: 'Exactly as the identity provider writes it in the claim “groups”.' },
};

function NewMemberDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [kind, setKind] = useState<'email' | 'group'>('email');
  const [name, setName] = useState('');
  const [role, setRole] = useState<MemberRole>('viewer');
  const action = useAction(
    (client) => client.call('createMember', { body: checked(NewMember, { [kind]: name, role }) }),
    onClose,
  );
  return (
    <FormDialog title="New member" submit="Add member" action={action} onClose={onClose}>
      <Choices label="Kind" value={kind} onChange={setKind} options={KINDS} />
      <TextField {...NAME_FIELDS[kind]} value={name} onChange={setName} required />
      <RoleField roles={MEMBER_ROLES} value={role} onChange={setRole} />
    </FormDialog>
  );
}

/** Asks what becomes of the tokens that would go with this member, and gives the request's query. */
function useTokenChoice({ tokens }: Membership): [ReactNode, KeepTokensFlag] {
  const [keep_tokens, setKeepTokens] = useState<'true' | 'false'>('false');
  const choice = tokens.length > 0 && (
    <>
      <p>They made these tokens: {tokens.join(', ')}.</p>
      <Choices label="Their tokens" value={keep_tokens} onChange={setKeepTokens} options={TOKEN_FATES} />
    </>
  );
  return [choice, { keep_tokens }];
}

function RoleDialog({ member, onClose }: { member: Membership; onClose: () => void }): ReactNode {
  const [role, setRole] = useState(member.role);
  const conflict = useConflict(member, ['role']);
  const [tokenChoice, query] = useTokenChoice(member);
  const action = useAction(
    (client) =>
      client.call('changeMember', {
        member_id: member.member_id,
        query: Object.assign({}, query, conflict.seen),
        body: { role },
      }),
    onClose,
  );
  return (
    <FormDialog title={`The role of ${member.email ?? member.group}`} submit="Save" action={action} onClose={onClose}>
      <RoleField roles={MEMBER_ROLES} value={role} onChange={setRole} />
      {role !== member.role && tokenChoice}
      <ConflictNotice conflict={conflict} action={action} show={(fields) => fields.role} />
    </FormDialog>
  );
}

function RemoveDialog({ member, onClose }: { member: Membership; onClose: () => void }): ReactNode {
  const [tokenChoice, query] = useTokenChoice(member);
  const action = useAction((client) => client.call('deleteMember', { member_id: member.member_id, query }), onClose);
  const title = `Remove ${member.email ?? member.group}?`;
  return (
    <FormDialog title={title} submit="Remove" action={action} onClose={onClose} danger>
      <p>They lose this role at once, also where they are signed in.</p>
      {tokenChoice}
    </FormDialog>
  );
}

function Members(): ReactNode {
  return (
    <Loaded query={useApi('listMembers', {})}>
      {({ members }) =>
        members.length === 0 ? (
          <Empty icon={Users} title="No members yet">
            Give a role to a person's email or to a group, and they can sign in without a token.
          </Empty>
        ) : (
          <Table
            rows={members}
            keyOf={(member) => member.member_id}
            columns={[
              { title: 'Name', cell: ({ email, group }) => <strong>{email ?? group}</strong> },
              { title: 'Kind', width: 90, minor: true, cell: ({ email }) => (email ? 'person' : 'group') },
              { title: 'Role', width: 110, cell: ({ role }) => <Badge tone="plain">{role}</Badge> },
              { title: 'Added', width: 140, minor: true, cell: (member) => <Time at={member.created_at} /> },
              {
                title: '',
                width: 170,
                cell: (member) => (
                  <>
                    <Opens label="Role…">{(close) => <RoleDialog member={member} onClose={close} />}</Opens>{' '}
                    <Opens label="Remove">{(close) => <RemoveDialog member={member} onClose={close} />}</Opens>
                  </>
                ),
              },
            ]}
          />
        )
      }
    </Loaded>
  );
}

export function MembersPage(): ReactNode {
  const allowed = useSession().can('token.manage');
  const isSetUp = useApi('readSignIn', {}).data?.oidc_login_url !== null;
  const add = (
    <Opens
      className="primary"
      label={
        <>
          <Plus /> New member
        </>
      }
    >
      {(close) => <NewMemberDialog onClose={close} />}
    </Opens>
  );
  return (
    <Page title="Members" about="Who may sign in through your identity provider." actions={allowed && add}>
      {!isSetUp && <Notice tone="info">Nobody can sign in this way until the server has HOOKWELL_OIDC_ISSUER.</Notice>}
      {allowed ? (
        <div className="panel">
          <Members />
        </div>
      ) : (
        <Notice tone="info">Only an admin sees the members.</Notice>
      )}
    </Page>
  );
}
