import { type Dispatch, type ReactNode, type SetStateAction, useRef } from 'react';
import type { Routine } from '#libs/api';
import { useAction } from '../session/hooks.js';
import { useSession } from '../session/session.js';
import { ConflictNotice, differing, useConflict } from '../ui/conflict.js';
import { Form, Submit } from '../ui/form.js';
import { Panel } from '../ui/page.js';
import { toast } from '../ui/toasts.js';
import { changesOf, type Draft, draftOf } from './draft.js';
import { Editor } from './editor.js';
import { type Edits, flatten, withEdits } from './edits.js';
import type { Secrets } from './secrets.js';
import { Settings } from './words.js';

interface SettingsProps {
  routine: Routine;
  edits: Edits;
  setEdits: Dispatch<SetStateAction<Edits>>;
  onSecrets: (made: Secrets) => void;
}

/** All settings but pause and hold, which have buttons of their own. */
const FIELDS = [
  'name',
  'trigger',
  'event_type',
  'filters',
  'instruction',
  'target',
  'transform',
  'owner',
  'concurrency',
  'order_by',
  'delay_s',
  'debounce',
] as const;

function SettingsForm({ routine, edits, setEdits, onSecrets }: SettingsProps): ReactNode {
  const stored = draftOf(routine);
  const draft = withEdits(stored, edits);
  const isEdited = Object.keys(edits).length > 0;
  const conflict = useConflict(routine, FIELDS, isEdited);
  const sent = useRef(draft);
  const save = useAction(
    (client) => {
      sent.current = draft;
      const body = changesOf(stored, draft);
      return client.call('changeRoutine', { routine_id: routine.routine_id, query: conflict.seen, body });
    },
    (saved) => {
      conflict.rebase(saved);
      onSecrets(saved);
    },
    () => {
      // What was typed while the request was under way is still to be saved.
      setEdits((latest) => differing(latest, flatten(sent.current)));
      toast('Saved.');
    },
  );
  const discard = (): void => {
    setEdits({});
    save.reset();
  };
  const change = (fields: Partial<Draft>): void => {
    const next = { ...edits, ...differing(flatten({ ...draft, ...fields }), flatten(draft)) };
    // Until a save has been read back, `stored` is out of date.
    setEdits(save.isPending ? next : differing(next, flatten(stored)));
  };
  return (
    <Form action={save} unsaved={isEdited}>
      <Editor stored={routine} draft={draft} change={change} />
      <ConflictNotice conflict={conflict} action={save} show={(fields) => <Settings of={fields} />} />
      <Submit action={save} disabled={!isEdited} onCancel={isEdited ? discard : undefined}>
        Save
      </Submit>
    </Form>
  );
}

export function SettingsPanel(props: SettingsProps): ReactNode {
  return (
    <Panel title="Settings">
      {useSession().can('routine.manage') ? <SettingsForm {...props} /> : <Settings of={props.routine} />}
    </Panel>
  );
}
