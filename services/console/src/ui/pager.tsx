import type { ReactNode } from 'react';
import type { Page } from '#libs/api';
import { useParams } from './link.js';

const keyOf = (cursor: string): string => `hookwell.page-before.${cursor}`;

/**
 * The cursor is in the address, so a page can be shared. A cursor leads only to older rows, so the tab remembers which
 * page each was reached from.
 */
export function Pager({ page: { next_cursor } }: { page: Page }): ReactNode {
  const [{ cursor }, setParams] = useParams();
  if (!cursor && !next_cursor) return null;
  const newer = cursor ? sessionStorage.getItem(keyOf(cursor)) : null;
  const goOlder = (): void => {
    sessionStorage.setItem(keyOf(next_cursor!), cursor ?? '');
    setParams({ cursor: next_cursor });
  };
  return (
    <footer className="row">
      <button disabled={!cursor} onClick={() => setParams({})}>
        Newest
      </button>
      <button disabled={newer === null} onClick={() => setParams({ cursor: newer })}>
        Newer
      </button>
      {/* While the next page loads, this is still the page before it. */}
      <button disabled={!next_cursor || next_cursor === cursor} onClick={goOlder}>
        Older
      </button>
    </footer>
  );
}
