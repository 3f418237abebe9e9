import type { ReactNode } from 'react';
import { DEFAULT_RETRY_DELAYS_S, DEFAULT_TIMEOUT_S, type Target } from '#libs/api/documents';
import { PROFILES } from '#libs/vendors';
import { AreaField, Choices, SelectField, TextField } from '../ui/fields.js';
import type { DraftProps } from './draft.js';
import { TARGET_TITLES } from './words.js';

const ABOUT: Record<Target['type'], string> = {
  pull: 'Runs wait until a worker or an agent claims them, as "hookwell work" and "hookwell listen" do.',
  http: 'Each run is posted with its original bytes, signed, and retried until it gets a 2xx.',
  stream: 'Runs are published to the RUNS stream, for any NATS client.',
};

const SCHEMES = PROFILES.filter(({ scheme }) => scheme.algorithm.startsWith('hmac'))
  .map(({ name, title }) => [name, title] as const)
  .sort((a, b) => a[1].localeCompare(b[1]));

function HttpOptions({ draft, change, stored }: DraftProps & { stored: string[] }): ReactNode {
  return (
    <>
      {stored.length > 0 && (
        <SelectField
          label="Stored headers"
          hint={stored.join(', ')}
          value={draft.headers}
          onChange={(headers) => change({ headers })}
          options={[
            ['keep', 'Keep them'],
            ['replace', 'Replace them'],
            ['remove', 'Remove them'],
          ]}
        />
      )}
      {draft.headers === 'replace' && (
        <AreaField
          label="Headers"
          hint="One a line. They are stored sealed, and never shown again."
          placeholder="Authorization: Bearer …"
          rows={2}
          value={draft.headerLines}
          onChange={(headerLines) => change({ headerLines })}
          mono
        />
      )}
      <div className="fields">
        <TextField
          label="Time-out in seconds"
          placeholder={String(DEFAULT_TIMEOUT_S)}
          value={draft.timeout}
          onChange={(timeout) => change({ timeout })}
        />
        <TextField
          label="Attempts a second"
          placeholder="No limit"
          value={draft.rate}
          onChange={(rate) => change({ rate })}
        />
        <SelectField
          label="Sign as"
          value={draft.signAs}
          onChange={(signAs) => change({ signAs })}
          options={[['', 'The default'], ...SCHEMES]}
        />
      </div>
      <TextField
        label="Seconds before each retry"
        hint="With none, a run has one attempt."
        value={draft.retryDelays ?? DEFAULT_RETRY_DELAYS_S.join(', ')}
        onChange={(retryDelays) => change({ retryDelays })}
        mono
      />
    </>
  );
}

export function TargetFields({ draft, change, storedHeaders }: DraftProps & { storedHeaders: string[] }): ReactNode {
  return (
    <>
      <div className="field">
        <strong>Target</strong>
        <Choices
          label="Target"
          value={draft.target}
          onChange={(target) => change({ target })}
          options={Object.entries(TARGET_TITLES) as [Target['type'], string][]}
        />
        <small>{ABOUT[draft.target]}</small>
      </div>
      {draft.target === 'http' && (
        <TextField
          label="Endpoint URL"
          placeholder="https://example.com/hooks"
          value={draft.url}
          onChange={(url) => change({ url })}
          mono
          required
        />
      )}
      {(draft.target === 'pull' || draft.instruction !== '') && (
        <AreaField
          label="Instruction"
          hint="A run's prompt is this, then the event, marked as external data."
          rows={4}
          value={draft.instruction}
          onChange={(instruction) => change({ instruction })}
        />
      )}
      <details className="more">
        <summary>More options</summary>
        <div className="stack">
          {draft.target === 'http' && <HttpOptions draft={draft} change={change} stored={storedHeaders} />}
          <div className="fields">
            <TextField
              label="Runs at once"
              hint="1 means in order."
              value={draft.concurrency}
              onChange={(concurrency) => change({ concurrency })}
            />
            <TextField
              label="In order by"
              hint="Runs with one value there go in order."
              placeholder="/order/id"
              value={draft.orderBy}
              onChange={(orderBy) => change({ orderBy })}
              mono
            />
          </div>
          <div className="fields">
            <SelectField
              label="Owner"
              hint="Workers can claim by owner."
              value={draft.ownerType}
              onChange={(ownerType) => change({ ownerType })}
              options={[
                ['', 'None'],
                ['agent', 'An agent'],
                ['channel', 'A channel'],
              ]}
            />
            {draft.ownerType && (
              <TextField label="Owner's id" value={draft.ownerId} onChange={(ownerId) => change({ ownerId })} />
            )}
          </div>
        </div>
      </details>
    </>
  );
}
