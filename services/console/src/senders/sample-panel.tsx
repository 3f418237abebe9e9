import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { parseSample, trySample, verdictOf } from '#libs/samples';
import { CannotSeal } from '../sources/secret-field.js';
import { AreaField, TextField } from '../ui/fields.js';
import { Form, Submit } from '../ui/form.js';
import { Notice } from '../ui/notice.js';
import { Panel } from '../ui/page.js';
import { definitionOfDraft, type Draft, draftOf } from './draft.js';

/** Tries the form's definition on a pasted request, in the browser. */
export function SamplePanel({ draft, onChange }: { draft: Draft; onChange: (draft: Draft) => void }): ReactNode {
  const [sample, setSample] = useState('');
  const [secret, setSecret] = useState('');
  const inputs = JSON.stringify([draft, sample, secret]);
  const action = useMutation({
    mutationFn: async () => {
      const request = parseSample(sample);
      if (!request.ok) throw new Error(request.detail);
      // A form that has no header yet asks for a definition to be found.
      const given = draft.kind === 'hmac' && draft.header.trim() === '' ? undefined : definitionOfDraft(draft);
      return { ...(await trySample(request.value, secret.trim(), given)), inputs };
    },
  });
  const trial = action.data?.inputs === inputs ? action.data : undefined;
  const found = trial && !trial.verifies && trial.definition && draftOf(trial.definition);
  const adopt = found && (
    <button type="button" onClick={() => onChange({ ...found, id: found.id || draft.id, type: draft.type })}>
      Use these settings
    </button>
  );
  return (
    <Panel title="Try a sample">
      <CannotSeal />
      <Form action={action}>
        <AreaField
          label="Sample request"
          hint="Raw HTTP or a curl command, as the sender sent it. With no header named yet, the settings are looked for."
          rows={10}
          value={sample}
          onChange={setSample}
          required
          mono
        />
        <TextField
          label="Its secret"
          hint="Neither the sample nor the secret leaves this browser."
          type="password"
          value={secret}
          onChange={setSecret}
          required
        />
        <Submit action={action} disabled={!isSecureContext}>
          Try it
        </Submit>
      </Form>
      <div role="status">
        {trial && (
          <Notice tone={trial.verifies ? 'good' : found ? 'info' : 'warn'} action={adopt}>
            {[...verdictOf(trial), ...trial.notes].map((line) => (
              <p key={line}>{line}</p>
            ))}
          </Notice>
        )}
      </div>
    </Panel>
  );
}
