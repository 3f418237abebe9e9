import { Check } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Source } from '#libs/api';
import { DEFAULT_WORKSPACE_ID } from '#libs/model';
import { hasSharedSecret } from '#libs/vendors';
import { useCatalog } from '../session/catalog.js';
import { LIVE_MS, useApi } from '../session/hooks.js';
import { useSession } from '../session/session.js';
import { visible } from '../ui/format.js';
import { Link } from '../ui/link.js';
import { Notice, Problem } from '../ui/notice.js';
import { Step } from '../ui/steps.js';
import { Ago, Outside } from '../ui/text.js';
import { routinesOf } from './sources-page.js';
import { profileOf } from './vendor.js';

export function HowToSend({ source }: { source: Source }): ReactNode {
  const profile = profileOf(source);
  const { workspaceId } = useSession();
  const option = workspaceId === DEFAULT_WORKSPACE_ID ? '' : ` --workspace ${workspaceId}`;
  if (!hasSharedSecret(profile.scheme)) return `Send a test event from ${profile.title}.`;
  return (
    <>
      Send a test event from {profile.title}, or sign a sample with the secret:{' '}
      <code>hookwell send {source.connection_id + option}</code>
    </>
  );
}

/** Says so only while the receipts can be read and a gateway answers. */
function Listening({ error }: { error: Error | null }): ReactNode {
  const attention = useApi('listConcerns', {}, { everyMs: 2 * LIVE_MS });
  const down = attention.data?.concerns.find(({ kind }) => kind === 'gateway_down');
  if (error ?? attention.error) return <Problem error={error ?? attention.error} />;
  if (down)
    return (
      <Notice tone="bad">
        {down.detail} {down.advice}
      </Notice>
    );
  return (
    <p className="row">
      <span className={attention.data ? 'pulse on' : 'pulse'} /> {attention.data ? 'Listening.' : 'Connecting…'}
    </p>
  );
}

export function FirstEvent({ source, onDone }: { source: Source; onDone: () => void }): ReactNode {
  const { connection_id } = source;
  const { data, error } = useApi('listReceipts', { query: { connection_id } }, { everyMs: LIVE_MS });
  const receipt = data?.receipts.find(({ test }) => !test);
  const refusals = useApi('listRefusals', { query: { connection_id } }, { everyMs: LIVE_MS, enabled: !receipt });
  const refused = refusals.data?.refusals[0]?.samples[0];
  const hasRoutine = routinesOf(source, useCatalog().data?.routines ?? []).length > 0;
  return (
    <Step
      mark={receipt ? Check : 3}
      tone={receipt ? 'good' : 'info'}
      title={receipt ? 'The first event has arrived' : 'Watch the first event arrive'}
    >
      {receipt ? (
        <p>
          <Outside text={receipt.event_type ?? 'An event'} /> was verified and recorded <Ago at={receipt.occurred_at} />
          . <Link to={`/receipts/${receipt.receipt_id}`}>See its receipt</Link>
        </p>
      ) : (
        <>
          <Listening error={error} />
          <p className="muted">
            <HowToSend source={source} />
          </p>
          {refused && <Notice tone="warn">A request came, and was refused: {visible(refused.detail)}.</Notice>}
        </>
      )}
      <small>
        {hasRoutine
          ? 'A routine of the same name publishes every event to the RUNS stream. Change it to filter them, or to send them to an endpoint.'
          : 'No routine takes its events yet. Until you make one, they are only recorded.'}
      </small>
      <div className="row">
        <button className={receipt && 'primary'} onClick={onDone}>
          Finish
        </button>
      </div>
    </Step>
  );
}
