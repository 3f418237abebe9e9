import { Download, EyeOff, FileX } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { type ApiClient, ApiError } from '#libs/client';
import { parseJsonText } from '#libs/model';
import { useRead } from '../session/hooks.js';
import { useSession } from '../session/session.js';
import { Empty } from '../ui/empty.js';
import { Choices } from '../ui/fields.js';
import { formatBytes, formatCount, visible } from '../ui/format.js';
import { Loaded } from '../ui/loaded.js';
import { Notice } from '../ui/notice.js';
import { Panel } from '../ui/page.js';
import { EraseButton } from './erase-button.js';
import { layOutJson, type Token } from './json-layout.js';

/** Past these, a page would be slow to draw. The download always has it all. */
const MAX_COLOURED_TOKENS = 20_000;
const MAX_SHOWN_LENGTH = 400_000;
const MAX_FORMATTED_LENGTH = 4 * MAX_SHOWN_LENGTH;

interface Kept {
  bytes: ArrayBuffer;
  /** The sender's query. */
  query: string | null;
}

/** Null if it was not kept, or has passed the retention period. */
async function readBody(client: ApiClient, evidence_id: string): Promise<Kept | 'erased' | null> {
  try {
    const response = await client.fetch('readBody', { evidence_id });
    return { bytes: await response.arrayBuffer(), query: response.headers.get('hookwell-query') };
  } catch (error) {
    if (error instanceof ApiError && error.status === 404) return null;
    if (error instanceof ApiError && error.status === 410) return 'erased';
    throw error;
  }
}

function download(bytes: ArrayBuffer, name: string): void {
  const href = URL.createObjectURL(new Blob([bytes], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

interface Shown {
  content: ReactNode;
  /** Why it is not all there, or not in the form that was chosen. */
  caveat?: string;
}

function shownOf(text: string, formatted: boolean): Shown {
  if (text.length > MAX_SHOWN_LENGTH) {
    const caveat = `Only the first ${formatCount(MAX_SHOWN_LENGTH)} of its ${formatCount(text.length)} characters are shown, as they came. Download it for the rest.`;
    return { content: visible(text.slice(0, MAX_SHOWN_LENGTH), true), caveat };
  }
  if (!formatted || !parseJsonText(text).ok) return { content: visible(text, true) };
  const tokens = layOutJson(text);
  if (tokens.reduce((length, token) => length + token.text.length, 0) > MAX_FORMATTED_LENGTH)
    return { content: visible(text, true), caveat: 'It is too large to format, so all of it is shown as it came.' };
  return { content: contentOf(tokens) };
}

function contentOf(tokens: Token[]): ReactNode {
  if (tokens.length > MAX_COLOURED_TOKENS) return visible(tokens.map(({ text }) => text).join(''), true);
  return tokens.map(({ kind, text: part }, index) =>
    kind === 'plain' ? (
      part
    ) : (
      <span key={index} className={kind}>
        {visible(part)}
      </span>
    ),
  );
}

function Body({ bytes, query, formatted }: Kept & { formatted: boolean }): ReactNode {
  const { content, caveat } = useMemo(() => shownOf(new TextDecoder().decode(bytes), formatted), [bytes, formatted]);
  return (
    <>
      {caveat && <Notice tone="info">{caveat}</Notice>}
      <pre className="body" tabIndex={0}>
        {query && (
          <span className="query">
            <span className="name">Query</span> ?{visible(query)}
          </span>
        )}
        {bytes.byteLength > 0 ? content : <span className="muted">The body is empty.</span>}
      </pre>
    </>
  );
}

/** The body comes from the data plane's own listener, so it never passes through the control plane. */
export function BodyPanel({ evidenceId }: { evidenceId: string }): ReactNode {
  const allowed = useSession().can('body.read');
  const [view, setView] = useState('formatted');
  const query = useRead(['body', evidenceId], (client) => readBody(client, evidenceId), {
    enabled: allowed,
    fixed: true,
  });
  const data = query.data === 'erased' ? undefined : query.data?.bytes;
  const actions = data && (
    <>
      <Choices
        label="View"
        value={view}
        onChange={setView}
        options={[
          ['formatted', 'Formatted'],
          ['raw', 'Raw'],
        ]}
      />
      <button onClick={() => download(data, `${evidenceId}.body`)} title="Download the bytes that arrived">
        <Download /> <span className="unseen">Download</span> {formatBytes(data.byteLength)}
      </button>
      <EraseButton
        title="Erase this event's body?"
        erasure={{ evidence_ids: [evidenceId] }}
        onDone={() => void query.refetch()}
      />
    </>
  );
  return (
    <Panel title="Body" actions={actions} flush>
      {allowed ? (
        <Loaded query={query}>
          {(kept) =>
            kept === 'erased' ? (
              <Empty icon={FileX} title="The body has been erased">
                Someone erased it, or its source was deleted or keeps bodies for a shorter time.
              </Empty>
            ) : kept ? (
              <Body {...kept} formatted={view === 'formatted'} />
            ) : (
              <Empty icon={FileX} title="The body is not kept">
                It started no run and its source keeps only those that do, or it has passed the retention period.
              </Empty>
            )
          }
        </Loaded>
      ) : (
        <Empty icon={EyeOff} title="Your role does not see bodies">
          A body may hold customers' data. The roles support, developer and admin can read it.
        </Empty>
      )}
    </Panel>
  );
}
