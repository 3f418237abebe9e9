import { type ReactNode, useState } from 'react';
import type { Sender } from '#libs/api';
import { stringifyJson } from '#libs/model';
import { customName, senderNameProblem } from '#libs/vendors';
import { useAction, useApi } from '../session/hooks.js';
import { useSession } from '../session/session.js';
import { ConflictNotice, differing, useConflict } from '../ui/conflict.js';
import { Confirm } from '../ui/dialog.js';
import { Missing } from '../ui/empty.js';
import { Facts } from '../ui/facts.js';
import { TextField } from '../ui/fields.js';
import { Form, Submit } from '../ui/form.js';
import { useGo } from '../ui/link.js';
import { Loaded } from '../ui/loaded.js';
import { Page, Panel } from '../ui/page.js';
import { Outside } from '../ui/text.js';
import { definitionOfDraft, type Draft, draftOf, NEW_DRAFT } from './draft.js';
import { SenderFields } from './fields.js';
import { SamplePanel } from './sample-panel.js';

const FIELDS = ['verify', 'id', 'type', 'methods'] as const;

function ChangedDefinition(fields: Partial<Sender>): ReactNode {
  const texts = Object.entries(fields).map(
    ([name, value]) => [name, <Outside key={name} text={stringifyJson(value ?? null)} />] as const,
  );
  return <Facts of={Object.fromEntries(texts)} />;
}

function Editor({ stored }: { stored: Sender | undefined }): ReactNode {
  const [name, setName] = useState('');
  const [edits, setEdits] = useState<Partial<Draft>>({});
  const saved = stored ? draftOf(stored) : NEW_DRAFT;
  const draft = { ...saved, ...edits };
  const isEdited = Object.keys(edits).length > 0;
  const conflict = useConflict<Partial<Sender> & { version: string }>(stored ?? { version: '' }, FIELDS, isEdited);
  const manages = useSession().can('connection.manage');
  const go = useGo();
  const provider = stored?.provider ?? customName(name.trim().toLowerCase().replace(/\s+/g, '_'));
  const save = useAction(
    (client) => {
      if (!stored && senderNameProblem(provider))
        throw new Error('name must be 1 to 64 letters, digits, "_" or "-", and start with a letter or a digit');
      const query = stored ? conflict.seen : ({ only_new: 'true' } as const);
      return client.call('putSender', { provider, query, body: definitionOfDraft(draft) });
    },
    () => go(stored ? '/sources' : '/sources/new'),
  );
  const change = (next: Draft): void => {
    setEdits(differing(next, saved));
    if (save.isError) save.reset();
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
          <Form action={save} unsaved={isEdited || name !== ''}>
            {!stored && <TextField label="Name" placeholder="acme" value={name} onChange={setName} required mono />}
            <SenderFields draft={draft} onChange={change} />
            <ConflictNotice conflict={conflict} action={save} show={(fields) => <ChangedDefinition {...fields} />} />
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
    <Loaded query={useApi('listSenders', {})}>
      {({ profiles }) => {
        const stored = profiles.find((each) => each.provider === provider);
        return provider && !stored ? <Missing what="sender" back="/sources" /> : <Editor stored={stored} />;
      }}
    </Loaded>
  );
}
