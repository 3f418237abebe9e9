import { type ReactNode, useState } from 'react';
import { type CatchUp, type CatchUpVendor, catchUpVendorOf, keepsCredential, type Source } from '#libs/api';
import { InputError } from '#libs/api/documents';
import { type ApiClient, catchUpInWords, caughtUpInWords } from '#libs/client';
import { catchUpFromTexts, catchUpToTexts, sealCatchUp } from '#libs/client/sources';
import { SLOW_MS, useAction, useApi } from '../session/hooks.js';
import { useSession } from '../session/session.js';
import { ConflictNotice, useConflict } from '../ui/conflict.js';
import { Confirm, FormDialog, Opens } from '../ui/dialog.js';
import { Facts } from '../ui/facts.js';
import { TextField } from '../ui/fields.js';
import { formatCount } from '../ui/format.js';
import { Notice } from '../ui/notice.js';
import { Panel } from '../ui/page.js';
import { Ago } from '../ui/text.js';
import { ActionButton, toast } from '../ui/toasts.js';

interface Props {
  source: Source;
  vendor: CatchUpVendor;
}

const OWN_FIELDS = {
  hook: {
    label: 'Hook',
    hint: "The address of the webhook's page at GitHub, or repos/OWNER/REPO/hooks/ID or orgs/ORG/hooks/ID.",
    required: true,
  },
  event_types: {
    label: 'Event types',
    hint: 'Such as invoice.*, charge.refunded. By default, the types that this source has received.',
  },
};

function CatchUpDialog({ source, vendor, onClose }: Props & { onClose: () => void }): ReactNode {
  const { connection_id, catch_up: stored } = source;
  const [edits, setEdits] = useState<Partial<Record<keyof CatchUp, string>>>({});
  const texts = { ...catchUpToTexts(stored ?? {}), ...edits };
  const [token, setToken] = useState('');
  const conflict = useConflict(source, ['catch_up']);
  const action = useAction(async (client) => {
    const settings = catchUpFromTexts(source, texts);
    if (!token && !keepsCredential(vendor, stored, settings))
      throw new InputError('api_token: the stored token goes to no other server, so enter it again');
    const catch_up = await sealCatchUp(client, settings, token || undefined);
    const saved = await client.call('changeConnection', { connection_id, query: conflict.seen, body: { catch_up } });
    conflict.rebase({ ...source, ...saved });
    // The dialog stays open if the vendor refuses the token.
    toast(caughtUpInWords(vendor, await client.call('catchUp', { connection_id })));
  }, onClose);
  const typed = (name: keyof typeof texts): { path: string; value: string; onChange: (text: string) => void } => ({
    path: `catch_up.${name}`,
    value: texts[name],
    onChange: (text) => setEdits({ ...edits, [name]: text }),
  });
  return (
    <FormDialog title="Catch up on missed events" submit="Save and catch up" action={action} onClose={onClose}>
      <TextField
        label="API token"
        hint={`Paste ${vendor.credential}. It is sealed in this browser.${stored ? ' Leave it blank to keep the stored one.' : ''}`}
        type="password"
        value={token}
        onChange={setToken}
        required={!stored}
        mono
      />
      <TextField {...OWN_FIELDS[vendor.setting]} {...typed(vendor.setting)} mono />
      <TextField label="API URL" placeholder={vendor.apiUrl} {...typed('api_url')} mono />
      <ConflictNotice
        conflict={conflict}
        action={action}
        show={({ catch_up }) => (catch_up ? catchUpInWords(catch_up) : 'Off')}
      />
    </FormDialog>
  );
}

function Status({ source: { connection_id, catch_up }, vendor }: Props): ReactNode {
  const status = useApi('readCatchUp', { connection_id }, { everyMs: SLOW_MS }).data;
  return (
    <>
      {status?.problem && (
        <Notice tone={status.problem.cause === 'refused' ? 'bad' : 'warn'}>Stopped: {status.problem.detail}.</Notice>
      )}
      <Facts
        of={{
          For: catchUpInWords(catch_up!),
          'Caught up': status && (status.caught_up_at ? <Ago at={status.caught_up_at} /> : 'not yet'),
          'In all': status && `${formatCount(status.count, 'event')} ${vendor.counted}`,
          'Still failing': status?.waiting && formatCount(status.waiting, 'event'),
        }}
      />
    </>
  );
}

/** Shows nothing for a source that cannot catch up. */
export function CatchUpPanel({ source }: { source: Source }): ReactNode {
  const { connection_id, catch_up } = source;
  const manages = useSession().can('connection.manage');
  const vendor = catchUpVendorOf(source);
  if (!vendor) return null;
  const now = async (client: ApiClient): Promise<string> =>
    caughtUpInWords(vendor, await client.call('catchUp', { connection_id }));
  const actions = manages && (
    <>
      {catch_up && <ActionButton act={now}>Catch up now</ActionButton>}
      <Opens label={catch_up ? 'Change' : 'Set up catching up'}>
        {(close) => <CatchUpDialog source={source} vendor={vendor} onClose={close} />}
      </Opens>
      {catch_up && (
        <Confirm
          label="Turn off"
          question="Stop catching up?"
          act={(client) => client.call('changeConnection', { connection_id, body: { catch_up: null } })}
        >
          Its API token is erased.
        </Confirm>
      )}
    </>
  );
  return (
    <Panel title="Catching up" actions={actions}>
      {catch_up ? (
        <Status source={source} vendor={vendor} />
      ) : (
        <p className="muted">With an API token, events that never arrived are {vendor.counted}.</p>
      )}
    </Panel>
  );
}
