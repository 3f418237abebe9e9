import { Plug, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Routine, Source } from '#libs/api';
import { LastEvent } from '../receipts/recent-receipts.js';
import { SendersPanel } from '../senders/senders-panel.js';
import { useCatalog } from '../session/catalog.js';
import { useSession } from '../session/session.js';
import { Empty } from '../ui/empty.js';
import { formatCount } from '../ui/format.js';
import { Link } from '../ui/link.js';
import { Loaded } from '../ui/loaded.js';
import { Page } from '../ui/page.js';
import { Table } from '../ui/table.js';
import { HeldOfDeleted } from './held-panel.js';
import { KeyState, NEEDS_SECRET } from './key-state.js';
import { Monogram, profileOf } from './vendor.js';

export function AddSource(): ReactNode {
  return (
    useSession().can('connection.manage') && (
      <Link className="button primary" to="/sources/new">
        <Plus /> Add source
      </Link>
    )
  );
}

export function routinesOf({ connection_id }: Source, routines: Routine[]): Routine[] {
  return routines.filter(({ trigger }) => trigger.type === 'subscription' && trigger.connection_id === connection_id);
}

function SoonestKey({ source }: { source: Source }): ReactNode {
  const keys = source.subscriptions.map(({ current_key }) => current_key);
  const [soonest] = keys.sort((a, b) => Date.parse(a.not_after) - Date.parse(b.not_after));
  return soonest ? <KeyState source={source} current={soonest} /> : NEEDS_SECRET;
}

export function SourcesPage(): ReactNode {
  const manages = useSession().can('connection.manage');
  return (
    <Page title="Sources" about="The vendors that post to this workspace." actions={<AddSource />}>
      <div className="panel">
        <Loaded query={useCatalog()}>
          {({ sources, routines }) =>
            sources.length === 0 ? (
              <Empty icon={Plug} title="No sources yet">
                {manages ? 'Add' : 'An admin can add'} one to get a URL for GitHub, Stripe, Slack, another vendor or a
                sender of your own.
              </Empty>
            ) : (
              <Table
                rows={sources}
                keyOf={(source) => source.connection_id}
                columns={[
                  {
                    title: 'Name',
                    cell: (source) => (
                      <Link className="row-link" to={`/sources/${source.connection_id}`}>
                        <Monogram profile={profileOf(source)} />
                        {source.name}
                      </Link>
                    ),
                  },
                  { title: 'Vendor', width: 180, minor: true, cell: (source) => profileOf(source).title },
                  {
                    title: 'Routines',
                    width: 110,
                    minor: true,
                    cell: (source) => formatCount(routinesOf(source, routines).length),
                  },
                  {
                    title: 'Last event',
                    width: 150,
                    minor: true,
                    cell: ({ connection_id }) => <LastEvent filters={{ connection_id }} />,
                  },
                  { title: 'Key', width: 190, cell: (source) => <SoonestKey source={source} /> },
                ]}
              />
            )
          }
        </Loaded>
      </div>
      <SendersPanel />
      <HeldOfDeleted />
    </Page>
  );
}
