import { Code } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import type { ListedReceipt, TriedTransform } from '#libs/api';
import type { ReceiptFilters } from '#libs/api/documents';
import { ApiError, logsOf, recentEvents } from '#libs/client';
import { useRead } from '../session/hooks.js';
import { AreaField, SelectField } from '../ui/fields.js';
import { visible } from '../ui/format.js';
import { Loaded } from '../ui/loaded.js';
import { Notice, Problem } from '../ui/notice.js';
import type { DraftProps } from './draft.js';

const STARTER = `export default (event) => ({
  body: { type: event.type, data: event.data },
});
`;
const OFFERED_EVENTS = 20;
const TYPING_PAUSE_MS = 250;
const SHOWN_LENGTH = 100_000;

/** The value, once it has stopped changing. */
function useSettled(value: string): string {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

function textOf({ body, headers, path, query }: TriedTransform): string {
  if (body === null) return 'It returns null, which cancels the run.';
  const address = `${path ?? ''}${query ? `?${query}` : ''}`;
  const head = [address, ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`)];
  if (body.length > SHOWN_LENGTH) head.unshift(`(Only the first ${SHOWN_LENGTH} characters of the body are shown.)`);
  return `${head.filter(Boolean).join('\n')}\n\n${body.slice(0, SHOWN_LENGTH)}`;
}

function titleOf({ occurred_at, event_type, test }: ListedReceipt): string {
  return visible([occurred_at, test && '(test)', event_type].filter(Boolean).join(' '));
}

function Result({ code, events }: { code: string; events: ListedReceipt[] }): ReactNode {
  const [chosen, choose] = useState<string>();
  const { evidence_id } = events.find((each) => each.evidence_id === chosen) ?? events[0]!;
  const body = { transform: useSettled(code), evidence_id };
  const { data, error } = useRead(['transform', body], (client) => client.call('tryTransform', { body }), {
    keep: true,
    fixed: true,
  });
  const logs = error instanceof ApiError ? logsOf(error) : (data?.logs ?? []);
  return (
    <div className="stack" role="group" aria-label="Result">
      <SelectField
        label="Result for"
        value={evidence_id}
        onChange={choose}
        options={events.map((each) => [each.evidence_id, titleOf(each)])}
      />
      <Problem error={error} />
      {data && !error && (
        <pre className="quoted" tabIndex={0}>
          {visible(textOf(data), true)}
        </pre>
      )}
      {logs.length > 0 && <pre className="quoted muted">{visible(logs.join('\n'), true)}</pre>}
    </div>
  );
}

interface History {
  /** Where the routine's events have been arriving. */
  history: ReceiptFilters | undefined;
  routineId: string | undefined;
}

function Preview({ code, history, routineId }: History & { code: string }): ReactNode {
  const events = useRead(['recent events', history, routineId], async (client) =>
    history ? recentEvents(client, history, OFFERED_EVENTS, routineId) : [],
  );
  return (
    <Loaded query={events}>
      {(recent) =>
        recent.length > 0 ? (
          <Result code={code} events={recent} />
        ) : (
          <Notice tone="info">Once an event has arrived, the result shows here as you type.</Notice>
        )
      }
    </Loaded>
  );
}

/** An editor, and what its code makes of a recent event. Nothing is sent or saved. */
export function TransformField({ draft, change, ...history }: DraftProps & History): ReactNode {
  const { transform } = draft;
  // It stays open while its text is deleted to start again.
  const [isEdited, setEdited] = useState(false);
  if (transform === '' && draft.target.type === 'stream') return null;
  if (transform === '' && !isEdited) {
    return (
      <div className="row">
        <button type="button" onClick={() => change({ transform: STARTER })}>
          <Code /> Add a transform
        </button>
      </div>
    );
  }
  return (
    <>
      <AreaField
        label="Transform"
        hint="JavaScript. Return { body, headers, path, query }, or null to cancel the run. Empty it to send events as they are."
        rows={Math.min(Math.max(transform.split('\n').length + 1, 6), 30)}
        value={transform}
        onChange={(code) => {
          setEdited(true);
          change({ transform: code });
        }}
        mono
      />
      {transform.trim() !== '' && <Preview code={transform} {...history} />}
    </>
  );
}
