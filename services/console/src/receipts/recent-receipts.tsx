import { Inbox } from 'lucide-react';
import type { ReactNode } from 'react';
import { LIVE_MS, SLOW_MS, useApi } from '../session/hooks.js';
import { Empty } from '../ui/empty.js';
import { useInView } from '../ui/in-view.js';
import { Link } from '../ui/link.js';
import { Loaded } from '../ui/loaded.js';
import { Ago } from '../ui/text.js';
import { TestMark } from './outcome.js';
import { ReceiptTable } from './receipt-table.js';

interface Of {
  filters: { connection_id?: string; routine_id?: string };
}

/** `children` say how to get the first one. */
export function RecentReceipts({ filters, children }: Of & { children: ReactNode }): ReactNode {
  return (
    <Loaded
      query={useApi(
        'listReceipts',
        { query: { ...filters, limit: filters.routine_id ? 6 : 10 } },
        { everyMs: LIVE_MS },
      )}
    >
      {({ receipts }) =>
        receipts.length > 0 ? (
          <ReceiptTable receipts={receipts} within={filters} />
        ) : (
          <Empty icon={Inbox} title="Waiting for the first event">
            {children}
          </Empty>
        )
      }
    </Loaded>
  );
}

export function AllReceipts({ filters }: Of): ReactNode {
  return (
    <Link to="/receipts" params={filters}>
      See all
    </Link>
  );
}

/** It costs a request, so only the rows in view ask, however long their table. */
export function LastEvent({ filters }: Of): ReactNode {
  const [ref, enabled] = useInView();
  const { data } = useApi('listReceipts', { query: { ...filters, limit: 1 } }, { everyMs: 3 * SLOW_MS, enabled });
  const [last] = data?.receipts ?? [];
  return (
    <span ref={ref}>
      {last ? (
        <>
          <TestMark test={last.test} />
          <Ago at={last.occurred_at} />
        </>
      ) : (
        data && <span className="faint">none yet</span>
      )}
    </span>
  );
}
