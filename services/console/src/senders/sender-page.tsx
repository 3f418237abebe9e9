import { type ReactNode, useState } from 'react';
import type { Sender } from '#libs/api';
import { customName, senderNameProblem } from '#libs/vendors';
import { useAction, useApi } from '../session/hooks.js';
import { useSession } from '../session/session.js';
import { Confirm } from '../ui/dialog.js';
import { Missing } from '../ui/empty.js';
import { TextField } from '../ui/fields.js';
import { Form, Submit } from '../ui/form.js';
import { useGo } from '../ui/link.js';
import { Loaded } from '../ui/loaded.js';
import { Page, Panel } from '../ui/page.js';
import { definitionOfDraft, type Draft, draftOf, NEW_DRAFT } from './draft.js';
import { SenderFields } from './fields.js';
import { SamplePanel } from './sample-panel.js';

function Editor({ stored, all }: { stored: Sender | undefined; all: Sender[] }): ReactNode {
  const [name, setName] = useState('');
  const [draft, setDraft] = useState(stored ? draftOf(stored) : NEW_DRAFT);
  const manages = useSession().can('connection.manage');
  const go = useGo();
  const provider = stored?.provider ?? customName(name.trim().toLowerCase().replace(/\s+/g, '_'));
  const save = useAction(
    async (client) => {
      if (!stored && all.some((each) => each.provider === provider))
        throw new Error(`name: there is a ${provider} already`);
      if (!stored && senderNameProblem(provider))
        throw new Error('name must be 1 to 64 letters, digits, "_" or "-", and start with a letter or a digit');
      await client.call('putSender', { provider, body: definitionOfDraft(draft) });
    },
    () => go(stored ? '/sources' : '/sources/new'),
  );
  const change = (next: Draft): void => {
    setDraft(next);
    save.reset();
  };
  const remove = stored && manages && (
    <Confirm
      label="Delete"
      question={`Delete ${provider}?`}
      act={(client) => client.call('deleteSender', { provider }).then(() => go('/sources'))}
    >
      Its definition is lost. A sender that a source uses cannot be deleted.
    </Confirm>
  );
  return (
    <Page
      title={stored ? provider : 'New sender'}
      parent={{ title: 'Sources', to: '/sources' }}
      about={
        stored
          ? `Its events have the trust “${stored.trust}”. A change applies to all its sources at once.`
          : 'Say how it signs, or paste one of its requests. It is then a vendor in this workspace.'
      }
      actions={remove}
    >
      <div className="columns">
        <Panel title="Definition">
          <Form action={save}>
            {!stored && <TextField label="Name" placeholder="acme" value={name} onChange={setName} required mono />}
            <SenderFields draft={draft} onChange={change} />
            <Submit action={save} disabled={!manages}>
              Save
            </Submit>
          </Form>
        </Panel>
        <SamplePanel draft={draft} onChange={change} />
      </div>
    </Page>
  );
}

/** Without a provider, it defines a new sender. */
export function SenderPage({ provider }: { provider?: string }): ReactNode {
  return (
    <Loaded query={useApi('listSenders', {}, { fixed: true })}>
      {({ profiles }) => {
        const stored = profiles.find((each) => each.provider === provider);
        return provider && !stored ? (
          <Missing what="sender" back="/sources" />
        ) : (
          <Editor stored={stored} all={profiles} />
        );
      }}
    </Loaded>
  );
}
