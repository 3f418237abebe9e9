import { EyeOff, Inbox, SearchX } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ReceiptFilters } from '#libs/api/documents';
import { LIVE_MS, useApi } from '../session/hooks.js';
import { useMayCall } from '../session/session.js';
import { Empty } from '../ui/empty.js';
import { Link, useParams } from '../ui/link.js';
import { Loaded } from '../ui/loaded.js';
import { Page } from '../ui/page.js';
import { Pager } from '../ui/pager.js';
import { Outside } from '../ui/text.js';
import { BodySearch } from './body-search.js';
import { BulkActions } from './bulk-actions.js';
import { FilterBar, FILTERS } from './filter-bar.js';
import { ReceiptTable } from './receipt-table.js';

function Nothing({ filtered }: { filtered: boolean }): ReactNode {
  return filtered ? (
    <Empty icon={SearchX} title="No receipt fits these filters">
      Clear some of them. An event that never got in is among the <Link to="/refusals">refusals</Link>.
    </Empty>
  ) : (
    <Empty icon={Inbox} title="No receipts yet">
      Each event gets a receipt for every routine that sees it. Give a <Link to="/sources">source</Link>'s URL to its
      vendor, and they appear here as they arrive.
    </Empty>
  );
}

/** For a shared link. The receipts without the search would pass for its results. */
function CannotSearch({ text }: { text: string }): ReactNode {
  const [, setParams] = useParams();
  const drop = <button onClick={() => setParams({ text: null })}>Show receipts without the search</button>;
  return (
    <Empty icon={EyeOff} title="Your role cannot search bodies" action={drop}>
      This address searches them for <Outside text={text} />. The roles support, developer and admin can do that.
    </Empty>
  );
}

export function ReceiptsPage(): ReactNode {
  const [params] = useParams();
  const [live, setLive] = useState(true);
  const mayCall = useMayCall();
  const filters: ReceiptFilters = Object.fromEntries(
    FILTERS.flatMap((name) => (params[name] ? [[name, params[name]]] : [])),
  );
  const { text } = params;
  const query = useApi(
    'listReceipts',
    { query: Object.assign({ cursor: params.cursor }, filters) },
    { everyMs: live && LIVE_MS, enabled: !text, keep: true },
  );
  const actions = (
    <>
      <button
        aria-pressed={live}
        title={live ? 'Stop updating the list' : 'Update the list again'}
        onClick={() => setLive(!live)}
      >
        <span className={live && !query.error ? 'pulse on' : 'pulse'} /> {live && query.error ? 'Not updating' : 'Live'}
      </button>
      <BulkActions filters={filters} />
    </>
  );
  return (
    <Page title="Receipts" about="What became of each event, with each routine." actions={!text && actions}>
      <FilterBar />
      <div className="panel">
        {text && !mayCall('searchBodies') ? (
          <CannotSearch text={text} />
        ) : text ? (
          <BodySearch text={text} filters={filters} />
        ) : (
          <Loaded query={query}>
            {(page) => (
              <>
                {page.receipts.length > 0 ? (
                  <ReceiptTable receipts={page.receipts} />
                ) : (
                  <Nothing filtered={Object.keys(filters).length > 0} />
                )}
                <Pager page={page} />
              </>
            )}
          </Loaded>
        )}
      </div>
    </Page>
  );
}
