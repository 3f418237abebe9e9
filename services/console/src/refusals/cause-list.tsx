import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RefusalCount, RefusalSample } from '#libs/api';
import { causeOf, type EvidenceId, receiptIdOf } from '#libs/model';
import { formatCount, visible } from '../ui/format.js';
import { Link } from '../ui/link.js';
import { sentence } from '../ui/problems.js';
import { Table } from '../ui/table.js';
import { Ago, Badge, Outside, Time } from '../ui/text.js';

function Why({ sample: { detail, original_evidence_id: original } }: { sample: RefusalSample }): ReactNode {
  if (!original) return <span className="wrap">{sentence(visible(detail))}</span>;
  return <Link to={`/receipts/${receiptIdOf(original as EvidenceId, 0)}`}>See the original</Link>;
}

function Cause({
  refusal: { cause, count, last_at, samples },
  open,
}: {
  refusal: RefusalCount;
  open?: boolean;
}): ReactNode {
  const { title, advice } = causeOf(cause);
  const [latest] = samples;
  return (
    <details className="cause" open={open}>
      <summary>
        <ChevronRight />
        <div>
          <strong>{title}</strong>
          <p>
            {latest && sentence(visible(latest.detail))} <span className="muted">{advice}</span>
          </p>
        </div>
        <div>
          <Badge tone={latest && latest.status < 400 ? 'plain' : 'warn'}>{formatCount(count, 'time')}</Badge>
          <p>
            <small>
              <Ago at={last_at} />
            </small>
          </p>
        </div>
      </summary>
      <Table
        rows={samples.map((sample, index) => ({ ...sample, index }))}
        keyOf={({ index }) => String(index)}
        columns={[
          { title: 'When', width: 140, cell: (sample) => <Time at={sample.occurred_at} /> },
          { title: 'Answer', width: 70, minor: true, cell: (sample) => <code>{sample.status}</code> },
          {
            title: 'Id that it claimed',
            width: 300,
            minor: true,
            cell: (sample) => <Outside text={sample.claimed_id} />,
          },
          { title: 'Why', cell: (sample) => <Why sample={sample} /> },
        ]}
      />
      {count > samples.length && (
        <p className="inset muted">
          These are {samples.length} of the latest, out of {formatCount(count)}.
        </p>
      )}
    </details>
  );
}

export function CauseList({ refusals, open }: { refusals: RefusalCount[]; open?: boolean }): ReactNode {
  return refusals.map((refusal) => (
    <Cause key={`${refusal.subscription_id} ${refusal.cause}`} refusal={refusal} open={open} />
  ));
}

/** The filter for an id that `sourceIdOf` gave. */
export function sourceQueryOf(id: string): { connection_id?: string; routine_id?: string } {
  return id === '' ? {} : id.startsWith('rtn_') ? { routine_id: id } : { connection_id: id };
}

/** The connection, or the routine whose own URL it is. */
export function sourceIdOf(refusal: RefusalCount): string {
  return refusal.routine_id ?? refusal.connection_id;
}
