import { useInfiniteQuery } from '@tanstack/react-query';
import { SearchX } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import type { Answer } from '#libs/api';
import type { ReceiptFilters } from '#libs/api/documents';
import { useNames } from '../session/catalog.js';
import { useSession } from '../session/session.js';
import { Empty } from '../ui/empty.js';
import { formatCount, visible } from '../ui/format.js';
import { Link } from '../ui/link.js';
import { Problem } from '../ui/notice.js';
import { Table } from '../ui/table.js';
import { Outside, Time } from '../ui/text.js';
import { EraseButton } from './erase-button.js';
import { Status, TestMark } from './outcome.js';

/** A scan goes on by itself until it has this many matches, or has asked this often. */
const STEP = 25;

/** How many characters show on each side of a match. */
const CONTEXT = 22;

type Match = Answer<'searchBodies'>['matches'][number];

function Excerpt({ excerpt, text }: { excerpt: string; text: string }): ReactNode {
  const at = excerpt.indexOf(text);
  const shown = (part: string): string => visible(part.replace(/\s+/g, ' '));
  if (at < 0) return <Outside text={excerpt} />;
  return (
    <bdi className="mono muted wrap">
      …{shown(excerpt.slice(0, at).slice(-CONTEXT))}
      <mark>{shown(text)}</mark>
      {shown(excerpt.slice(at + text.length).slice(0, CONTEXT))}…
    </bdi>
  );
}

function Matches({ matches, text }: { matches: Match[]; text: string }): ReactNode {
  const nameOf = useNames();
  const rows = matches.flatMap(({ receipts, excerpt, trust }) =>
    receipts.map((receipt) => ({ ...receipt, excerpt, test: trust === 'test' })),
  );
  return (
    <Table
      rows={rows}
      keyOf={(row) => row.receipt_id}
      columns={[
        {
          title: 'Arrived',
          width: 134,
          cell: (row) => (
            <Link className="row-link light" to={`/receipts/${row.receipt_id}`}>
              <Time at={row.occurred_at} />
            </Link>
          ),
        },
        {
          title: 'Event',
          width: 190,
          minor: true,
          cell: (row) => (
            <>
              <TestMark test={row.test} />
              <Outside text={row.event_type} />
            </>
          ),
        },
        { title: 'Found', cell: (row) => <Excerpt excerpt={row.excerpt} text={text} /> },
        { title: 'Routine', width: 180, minor: true, cell: ({ routine_id }) => routine_id && nameOf(routine_id) },
        { title: 'Outcome', width: 112, cell: (row) => <Status receipt={row} /> },
      ]}
    />
  );
}

export function BodySearch({ text, filters }: { text: string; filters: ReceiptFilters }): ReactNode {
  const { client, workspaceId } = useSession();
  const { data, error, hasNextPage, isFetching, fetchNextPage, refetch } = useInfiniteQuery({
    queryKey: ['search', workspaceId, text, filters],
    queryFn: ({ pageParam: cursor, signal }) =>
      client.call('searchBodies', { body: Object.assign({ text, cursor, limit: STEP }, filters), signal }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next_cursor,
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
    gcTime: 0,
  });
  const matches = data?.pages.flatMap((page) => page.matches) ?? [];
  const goesOn = hasNextPage && !error && matches.length < STEP && data!.pages.length < STEP;
  useEffect(() => {
    if (goesOn && !isFetching) void fetchNextPage();
  }, [goesOn, isFetching, fetchNextPage, data]);

  // Also where nothing is found, since an erasure looks at queries, headers and held deliveries too.
  const erase = (
    <EraseButton
      title="Erase every event that mentions this text?"
      erasure={Object.assign({ text }, filters)}
      onDone={() => void refetch()}
    />
  );
  const searching = isFetching || goesOn;
  if (data && matches.length === 0 && !hasNextPage && !searching) {
    return (
      <Empty icon={SearchX} title="No stored body has that text">
        Case matters, and the filters apply. If the event never got in, it is among the{' '}
        <Link to="/refusals">refusals</Link>. {erase}
      </Empty>
    );
  }
  return (
    <>
      <Problem error={error} />
      {matches.length > 0 && <Matches matches={matches} text={text} />}
      <footer className="row muted">
        {searching
          ? 'Searching, newest first…'
          : data && `${formatCount(matches.length, 'event')} found${hasNextPage ? ' so far' : ''}.`}
        {hasNextPage && !searching && <button onClick={() => void fetchNextPage()}>Search older events</button>}
        {erase}
      </footer>
    </>
  );
}
