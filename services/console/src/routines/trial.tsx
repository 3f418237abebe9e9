import type { ReactNode } from 'react';
import type { ListedReceipt } from '#libs/api';
import type { ReceiptFilters } from '#libs/api/documents';
import { type ApiClient, type Kept, keptDataOf, recentEvents, verdictOf } from '#libs/client';
import type { Selection } from '#libs/model';
import { TestMark } from '../receipts/outcome.js';
import { useRead } from '../session/hooks.js';
import { formatCount, visible } from '../ui/format.js';
import { Loaded } from '../ui/loaded.js';
import { Notice, Problem } from '../ui/notice.js';
import { Badge, Outside, Time } from '../ui/text.js';
import { documentOf, type Draft, selectionOf } from './draft.js';
import { targetDraftOf } from './target-draft.js';

const TRIED = 20;

interface Recent {
  receipt: ListedReceipt;
  kept: Kept | undefined;
}

async function readRecent(client: ApiClient, filters: ReceiptFilters, routineId?: string): Promise<Recent[]> {
  const receipts = await recentEvents(client, filters, TRIED, routineId);
  return Promise.all(receipts.map(async (receipt) => ({ receipt, kept: await keptDataOf(client, receipt) })));
}

function Verdicts({ events, selection }: { events: Recent[]; selection: Selection }): ReactNode {
  if (events.length === 0)
    return <Notice tone="info">There are no recent events to try. Send one, then try again.</Notice>;
  const verdicts = events.map(({ receipt, kept }) => ({ receipt, ...verdictOf(selection, receipt, kept) }));
  return (
    <div className="trial">
      <strong aria-live="polite">
        {verdicts.filter(({ verdict }) => verdict === 'starts').length} of the last{' '}
        {formatCount(events.length, 'event')} would start it
      </strong>
      <ul tabIndex={0}>
        {verdicts.map(({ receipt, verdict, why }) => (
          <li key={receipt.evidence_id}>
            <Badge tone={verdict === 'starts' ? 'good' : 'plain'}>{verdict}</Badge>
            <span className="clip">
              <TestMark test={receipt.test} />
              <Outside text={receipt.event_type} />
            </span>
            <span className="muted clip" title={visible(why ?? '')}>
              {why ? visible(why) : <Time at={receipt.occurred_at} />}
            </span>
          </li>
        ))}
      </ul>
    </div>
  );
}

/** Runs the gateway's own matching over the latest events, again at each change to the draft. Nothing is saved. */
export function Trial({
  draft,
  filters,
  routineId,
}: {
  draft: Draft;
  filters: ReceiptFilters;
  routineId?: string;
}): ReactNode {
  const events = useRead(['trial', filters, routineId], (client) => readRecent(client, filters, routineId), {
    fixed: true,
  });
  let selection: Selection;
  try {
    selection = selectionOf(documentOf({ ...draft, name: 'trial', target: targetDraftOf(), ownerType: '' }));
  } catch (error) {
    return <Problem error={error as Error} />;
  }
  return <Loaded query={events}>{(recent) => <Verdicts events={recent} selection={selection} />}</Loaded>;
}
