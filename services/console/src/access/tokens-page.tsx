import { KeyRound, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Token } from '#libs/api';
import { checked, NewToken } from '#libs/api/documents';
import { DAY_MS, formatInstant, type Role, ROLE_SUMMARIES, ROLES } from '#libs/model';
import { useAction, useApi } from '../session/hooks.js';
import { useSession } from '../session/session.js';
import { Confirm, FormDialog, Opens } from '../ui/dialog.js';
import { Empty } from '../ui/empty.js';
import { SelectField, TextField } from '../ui/fields.js';
import { Loaded } from '../ui/loaded.js';
import { Notice } from '../ui/notice.js';
import { Page } from '../ui/page.js';
import { ShownOnce } from '../ui/shown-once.js';
import { Table } from '../ui/table.js';
import { Badge, Time } from '../ui/text.js';
import { RoleField } from './role-field.js';

/** In days. */
const LIVES = [
  ['', 'never'],
  ['1', 'in a day'],
  ['7', 'in a week'],
  ['30', 'in 30 days'],
  ['90', 'in 90 days'],
  ['365', 'in a year'],
] as const;

function Expiry({ at }: { at: string | null }): ReactNode {
  if (at === null) return <span className="muted">never</span>;
  return Date.parse(at) <= Date.now() ? <Badge tone="warn">expired</Badge> : <Time at={at} />;
}

function Name({ token: { name, made_by } }: { token: Token }): ReactNode {
  return (
    <>
      <strong>{name}</strong>
      {made_by && <div className="muted">by {made_by}</div>}
    </>
  );
}

function NewTokenDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { actor } = useSession();
  const [name, setName] = useState('');
  const [role, setRole] = useState<Role>('viewer');
  const [days, setDays] = useState('');
  // A request that is sent again must be the same one.
  const [openedAtMs] = useState(Date.now);
  const action = useAction((client) => {
    const expires_at = days ? formatInstant(openedAtMs + Number(days) * DAY_MS) : null;
    return client.call('createToken', { body: checked(NewToken, { name: name.trim(), role, expires_at }) });
  });
  if (action.data) {
    const secret = {
      label: 'token',
      value: action.data.token,
      use: 'Send it as a bearer token, or set HOOKWELL_TOKEN to it.',
    };
    return <ShownOnce title="Your new token" secrets={[secret]} onClose={onClose} />;
  }
  const roles = ROLES.filter((each) => each !== 'operator' || actor.role === 'operator');
  return (
    <FormDialog title="New token" submit="Make token" action={action} onClose={onClose}>
      <TextField
        label="Name"
        hint="The audit trail shows it beside each change."
        value={name}
        onChange={setName}
        required
      />
      <RoleField roles={roles} value={role} onChange={setRole} />
      <SelectField label="Expires" value={days} onChange={setDays} options={LIVES} />
    </FormDialog>
  );
}

function Revoke({ token: { token_id, name, role } }: { token: Token }): ReactNode {
  const { actor } = useSession();
  if (role === 'operator' && actor.role !== 'operator') return null;
  return (
    <Confirm label="Revoke" question={`Revoke “${name}”?`} act={(client) => client.call('deleteToken', { token_id })}>
      {token_id === actor.token_id ? 'You are signed in with it, and will be signed out.' : 'It stops working at once.'}
    </Confirm>
  );
}

function Tokens(): ReactNode {
  return (
    <Loaded query={useApi('listTokens', {})}>
      {({ tokens }) =>
        tokens.length === 0 ? (
          <Empty icon={KeyRound} title="No tokens yet">
            Make one for each person, worker and agent, with the least role that does the job.
          </Empty>
        ) : (
          <Table
            rows={tokens}
            keyOf={(token) => token.token_id}
            columns={[
              { title: 'Name', cell: (token) => <Name token={token} /> },
              { title: 'Role', width: 110, cell: ({ role }) => <Badge tone="plain">{role}</Badge> },
              {
                title: 'Access',
                width: 380,
                minor: true,
                cell: ({ role }) => <span className="wrap muted">{ROLE_SUMMARIES[role]}</span>,
              },
              { title: 'Made', width: 140, minor: true, cell: (token) => <Time at={token.created_at} /> },
              { title: 'Expires', width: 140, minor: true, cell: (token) => <Expiry at={token.expires_at} /> },
              { title: '', width: 96, cell: (token) => <Revoke token={token} /> },
            ]}
          />
        )
      }
    </Loaded>
  );
}

export function TokensPage(): ReactNode {
  const allowed = useSession().can('token.manage');
  const add = (
    <Opens
      className="primary"
      label={
        <>
          <Plus /> New token
        </>
      }
    >
      {(close) => <NewTokenDialog onClose={close} />}
    </Opens>
  );
  return (
    <Page title="Tokens" about="Who may use the API, the CLI and this console." actions={allowed && add}>
      {allowed ? (
        <div className="panel">
          <Tokens />
        </div>
      ) : (
        <Notice tone="info">Only an admin sees the tokens.</Notice>
      )}
    </Page>
  );
}
