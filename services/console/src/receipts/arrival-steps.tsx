import { ArrowDownToLine, CornerDownRight, Minus, ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Answer } from '#libs/api';
import { TRUST } from '#libs/model';
import { useNames } from '../session/catalog.js';
import { Facts } from '../ui/facts.js';
import { formatBytes } from '../ui/format.js';
import { Link } from '../ui/link.js';
import { sentence } from '../ui/problems.js';
import { Step } from '../ui/steps.js';
import { Outside, Time } from '../ui/text.js';
import { remarkOn } from './outcome.js';

const code = (text: string | null): ReactNode => text && <code>{text}</code>;

export function ArrivalSteps({ receipt }: { receipt: Answer<'readReceipt'> }): ReactNode {
  const { evidence, connection_id, routine_id, result, run_id, replay_of } = receipt;
  const nameOf = useNames();
  const routine = routine_id && <Link to={`/routines/${routine_id}`}>{nameOf(routine_id)}</Link>;
  const source = connection_id && <Link to={`/sources/${connection_id}`}>{nameOf(connection_id)}</Link>;
  const unsigned = !evidence.type_signed && evidence.event_type !== null && (
    <span className="muted"> (not signed)</span>
  );
  return (
    <>
      <Step
        mark={ArrowDownToLine}
        tone="good"
        title={evidence.trust === 'test' ? 'Made as a test' : <>Arrived{source && <> from {source}</>}</>}
        aside={<Time at={evidence.received_at} />}
      >
        <Facts
          of={{
            'Event type': (
              <>
                <Outside text={evidence.event_type} />
                {unsigned}
              </>
            ),
            'Delivery id': <Outside text={evidence.delivery_id} />,
            Size: formatBytes(evidence.body_bytes),
          }}
        />
      </Step>
      <Step
        mark={ShieldCheck}
        tone="good"
        title={['internal', 'test'].includes(evidence.trust) ? 'Recorded' : 'Verified and recorded'}
      >
        <Facts
          of={{
            Trust: (
              <>
                {TRUST[evidence.trust]} <code className="muted">({evidence.trust})</code>
              </>
            ),
            Signature: code(evidence.signature_profile),
            Key: code(evidence.key_version),
            'Body SHA-256': code(evidence.body_sha256),
            Evidence: code(evidence.evidence_id),
          }}
        />
      </Step>
      {result === 'started' ? (
        <Step mark={CornerDownRight} tone="good" title={<>Started {routine}</>}>
          <Facts
            of={{
              Run: code(run_id),
              'Replay of': replay_of && (
                <Link to={`/receipts/${replay_of.replace('run_', 'rcp_')}`}>{code(replay_of)}</Link>
              ),
            }}
          />
        </Step>
      ) : (
        <Step mark={Minus} tone="plain" title={routine ? <>Ignored by {routine}</> : 'Started nothing'}>
          <p>{sentence(remarkOn(receipt))}</p>
        </Step>
      )}
    </>
  );
}
