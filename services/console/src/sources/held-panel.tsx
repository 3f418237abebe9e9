import type { ReactNode } from 'react';
import type { HeldCount, Source } from '#libs/api';
import type { ApiClient } from '#libs/client';
import { useCatalog } from '../session/catalog.js';
import { SLOW_MS, useApi } from '../session/hooks.js';
import { useSession } from '../session/session.js';
import { Confirm } from '../ui/dialog.js';
import { formatBytes, formatCount } from '../ui/format.js';
import { Loaded } from '../ui/loaded.js';
import { Notice } from '../ui/notice.js';
import { Panel } from '../ui/page.js';
import { Table } from '../ui/table.js';
import { Ago, Outside, Time } from '../ui/text.js';
import { ActionButton } from '../ui/toasts.js';
import { hasExpired } from './key-state.js';

const LISTED = 10;

/** `source` is undefined once it has been deleted. */
function HeldPanel({ source, held }: { source?: Source; held: HeldCount }): ReactNode {
  const { connection_id, subscription_id, count, oldest_at } = held;
  const at = { connection_id, subscription_id };
  const latest = useApi('listHeld', { ...at, query: { limit: LISTED } }, { everyMs: SLOW_MS });
  const key = source?.subscriptions.find((each) => each.subscription_id === subscription_id)?.current_key;
  const releasable = !source || !key || !hasExpired(source, key);
  const release = async (client: ApiClient): Promise<string> => {
    const released = await client.call('releaseHeld', { ...at, body: {} });
    const repeats =
      released.repeats > 0 ? `, of which ${formatCount(released.repeats)} had been admitted on a retry` : '';
    return `Released ${formatCount(released.count, 'event')}${repeats}.`;
  };
  const actions = useSession().can('connection.manage') && (
    <>
      {releasable && (
        <ActionButton className="primary" act={release}>
          Release all
        </ActionButton>
      )}
      <Confirm
        label="Discard all"
        question="Discard all that is held?"
        act={(client) => client.call('discardHeld', { ...at, body: {} })}
      >
        What the expired key verified is erased without being admitted. Unless the vendor sends it again, it is lost.
      </Confirm>
    </>
  );
  return (
    <Panel title={source ? 'Held deliveries' : `Held for the deleted source ${connection_id}`} actions={actions} flush>
      <Notice tone="warn">
        {formatCount(count, 'event')} came under an expired key or behind one that did, the first <Ago at={oldest_at} />
        .{' '}
        {releasable
          ? 'Releasing admits them in order, and starts their runs. Until then, later events wait too.'
          : 'They are kept, and can be released once the key is rotated.'}{' '}
        Unlike a routine's hold, this keeps them from every routine, and they have no receipts yet.
        {count > LISTED && ` These are the latest ${LISTED}.`}
      </Notice>
      <Loaded query={latest}>
        {({ deliveries }) => (
          <Table
            rows={deliveries}
            keyOf={(delivery) => delivery.held_id}
            columns={[
              { title: 'Arrived', width: 134, cell: (delivery) => <Time at={delivery.occurred_at} /> },
              { title: 'Event', cell: (delivery) => <Outside text={delivery.event_type} /> },
              { title: 'Delivery id', minor: true, cell: (delivery) => <Outside text={delivery.delivery_id} /> },
              { title: 'Size', width: 112, minor: true, cell: (delivery) => formatBytes(delivery.body_bytes) },
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}

/** Shows nothing while nothing is held. */
export function Held({ source }: { source: Source }): ReactNode {
  return useApi('countHeld', {}, { everyMs: SLOW_MS })
    .data?.held.filter(({ connection_id }) => connection_id === source.connection_id)
    .map((held) => <HeldPanel key={held.subscription_id} source={source} held={held} />);
}

/** A deleted source has no page, so what it holds is shown below the list of sources. */
export function HeldOfDeleted(): ReactNode {
  const sources = useCatalog().data?.sources;
  return useApi('countHeld', {}, { everyMs: SLOW_MS })
    .data?.held.filter((held) => sources?.every(({ connection_id }) => connection_id !== held.connection_id))
    .map((held) => <HeldPanel key={`${held.connection_id}/${held.subscription_id}`} held={held} />);
}
