import type { ReactNode } from 'react';
import type { HeldCount, Source } from '#libs/api';
import type { ApiClient } from '#libs/client';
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

function HeldPanel({ source, held }: { source: Source; held: HeldCount }): ReactNode {
  const { connection_id, subscription_id, count, oldest_at } = held;
  const at = { connection_id, subscription_id };
  const latest = useApi('listHeld', { ...at, query: { limit: LISTED } }, { everyMs: SLOW_MS });
  const key = source.subscriptions.find((each) => each.subscription_id === subscription_id)?.current_key;
  const releasable = key && !hasExpired(key);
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
        They are erased without being admitted. Unless the vendor sends them again, they are lost.
      </Confirm>
    </>
  );
  return (
    <Panel title="Held deliveries" actions={actions} flush>
      <Notice tone="warn">
        {formatCount(count, 'event')} came under an expired key, the first <Ago at={oldest_at} />.{' '}
        {releasable
          ? 'Releasing admits them, and starts their runs.'
          : 'They are kept, and can be released once the key is rotated.'}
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
