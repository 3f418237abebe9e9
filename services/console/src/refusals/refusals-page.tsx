import { ShieldCheck } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { RefusalCount } from '#libs/api';
import { useCatalog, useNames } from '../session/catalog.js';
import { LIVE_MS, useApi } from '../session/hooks.js';
import { Empty } from '../ui/empty.js';
import { Select } from '../ui/fields.js';
import { formatCount } from '../ui/format.js';
import { Link, useParams } from '../ui/link.js';
import { Loaded } from '../ui/loaded.js';
import { Notice } from '../ui/notice.js';
import { Page, Panel } from '../ui/page.js';
import { SearchBox } from '../ui/search-box.js';
import { CauseList, sourceIdOf, sourceQueryOf } from './cause-list.js';

function OfSource({ id, refusals, found }: { id: string; refusals: RefusalCount[]; found: boolean }): ReactNode {
  const kind = refusals[0]?.routine_id ? 'routine' : 'source';
  return (
    <Panel title={useNames()(id)} actions={<Link to={`/${kind}s/${id}`}>Open the {kind}</Link>} flush>
      <CauseList refusals={refusals} open={found} />
    </Panel>
  );
}

export function RefusalsPage(): ReactNode {
  const [{ source = '' }, setParams] = useParams();
  const [typed, setTyped] = useState('');
  const delivery_id = typed.trim() || undefined;
  const nameOf = useNames();
  const query = useApi(
    'listRefusals',
    { query: { ...sourceQueryOf(source), delivery_id } },
    { everyMs: 2 * LIVE_MS, keep: true },
  );
  const { sources = [], routines = [] } = useCatalog().data ?? {};
  const ids = [
    ...sources.map(({ connection_id }) => connection_id),
    ...routines.filter(({ trigger }) => trigger.type === 'webhook').map(({ routine_id }) => routine_id),
  ];
  return (
    <Page
      title="Why was it refused?"
      about="Requests that started nothing, by source and cause, each with its latest few."
    >
      <div className="row">
        <SearchBox placeholder="Find a delivery id" value={typed} onChange={setTyped} />
        <Select
          aria-label="Source"
          value={source}
          onChange={(id) => setParams({ source: id })}
          options={[['', 'Any source'], ...ids.map((id) => [id, nameOf(id)] as const)]}
        />
      </div>
      <Loaded query={query}>
        {({ refusals, unsearched }) => (
          <>
            {unsearched ? (
              <Notice tone="warn">
                {formatCount(unsearched, 'refused request')} could not be searched. Some claim no id, and only the
                latest ids of each source and cause are kept.
              </Notice>
            ) : null}
            {refusals.length === 0 && (
              <div className="panel">
                <Empty
                  icon={ShieldCheck}
                  title={delivery_id ? 'No kept id has that text' : `Nothing has been refused${source ? ' there' : ''}`}
                >
                  If an event is missing, look for it in the <Link to="/receipts">receipts</Link>. A request to a wrong
                  URL is not counted, so check the URL at the sender too.
                </Empty>
              </div>
            )}
            {[...new Set(refusals.map(sourceIdOf))].map((id) => (
              <OfSource
                key={id}
                id={id}
                refusals={refusals.filter((each) => sourceIdOf(each) === id)}
                found={Boolean(delivery_id)}
              />
            ))}
          </>
        )}
      </Loaded>
    </Page>
  );
}
