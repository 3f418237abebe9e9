import { Check } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Source } from '#libs/api';
import { DEFAULT_WORKSPACE_ID } from '#libs/model';
import { hasSharedSecret } from '#libs/vendors';
import { LIVE_MS, useApi } from '../session/hooks.js';
import { useSession } from '../session/session.js';
import { visible } from '../ui/format.js';
import { Link } from '../ui/link.js';
import { Notice } from '../ui/notice.js';
import { Step } from '../ui/steps.js';
import { Ago, Outside } from '../ui/text.js';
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

export function FirstEvent({ source, onDone }: { source: Source; onDone: () => void }): ReactNode {
  const { connection_id } = source;
  const [receipt] =
    useApi('listReceipts', { query: { connection_id, limit: 1 } }, { everyMs: LIVE_MS }).data?.receipts ?? [];
  const refusals = useApi('listRefusals', {}, { everyMs: LIVE_MS, enabled: !receipt }).data?.refusals;
  const refused = refusals?.find((refusal) => refusal.connection_id === connection_id)?.samples[0];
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
          <p className="row">
            <span className="pulse on" /> Listening.
          </p>
          <p className="muted">
            <HowToSend source={source} />
          </p>
          {refused && <Notice tone="warn">A request came, and was refused: {visible(refused.detail)}.</Notice>}
        </>
      )}
      <small>
        A routine of the same name publishes every event to the RUNS stream. Change it to filter them, or to send them
        to an endpoint.
      </small>
      <div className="row">
        <button className={receipt && 'primary'} onClick={onDone}>
          Finish
        </button>
      </div>
    </Step>
  );
}
