import { Workflow } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { orphansOf, type Routine, type Source } from '#libs/api';
import { orphansInWords } from '#libs/client';
import { isPlaceholder } from '#libs/model';
import { Activity } from '../overview/activity.js';
import { AllReceipts, RecentReceipts } from '../receipts/recent-receipts.js';
import { SourceRefusals } from '../refusals/source-refusals.js';
import { RoutineTable } from '../routines/routine-table.js';
import { useCatalog } from '../session/catalog.js';
import { SLOW_MS, useApi } from '../session/hooks.js';
import { useSession } from '../session/session.js';
import { Confirm, Opens } from '../ui/dialog.js';
import { Empty, Missing } from '../ui/empty.js';
import { Link, useGo } from '../ui/link.js';
import { Loaded } from '../ui/loaded.js';
import { Notice } from '../ui/notice.js';
import { Page, Panel } from '../ui/page.js';
import { CatchUpPanel } from './catch-up-panel.js';
import { HowToSend } from './first-event.js';
import { Held } from './held-panel.js';
import { EditSourceDialog } from './settings.js';
import { Setup } from './setup.js';
import { routinesOf } from './sources-page.js';
import { SubscriptionPanel } from './subscription-panel.js';
import { profileOf } from './vendor.js';

interface SourceProps {
  source: Source;
  routines: Routine[];
}

function DeleteSource({ source: { name, connection_id }, routines }: SourceProps): ReactNode {
  const go = useGo();
  const held = useApi('countHeld', {}, { everyMs: SLOW_MS }).data?.held ?? [];
  return (
    <Confirm
      label="Delete"
      question={`Delete “${name}”?`}
      act={(client) => client.call('deleteConnection', { connection_id }).then(() => go('/sources'))}
    >
      Its URL stops working at once, and its keys are erased. So are its stored bodies, and their unfinished runs are
      cancelled. {orphansInWords(orphansOf({ connection_id }, routines, held))}
    </Confirm>
  );
}

function Details({ source, routines }: SourceProps): ReactNode {
  const { connection_id, subscriptions } = source;
  const manages = useSession().can('routine.manage');
  if (subscriptions.length === 0) return <Notice tone="info">An admin has yet to add this source's secret.</Notice>;
  const add = manages && (
    <Link className="button" to="/routines/new" params={{ source: connection_id }}>
      New routine
    </Link>
  );
  return (
    <>
      <Activity of={{ connection_id }} measures={['admitted', 'refused', 'failed', 'delivery']} />
      <div className="columns">
        {subscriptions.map((subscription) => (
          <SubscriptionPanel key={subscription.subscription_id} source={source} subscription={subscription} />
        ))}
        <Panel title="Routines" actions={add} flush>
          {routines.length > 0 ? (
            <RoutineTable routines={routines} brief />
          ) : (
            <Empty icon={Workflow} title="No routine takes its events">
              They are recorded, and go nowhere. A routine hands them to an endpoint, a worker or the stream.
            </Empty>
          )}
        </Panel>
      </div>
      <Held source={source} />
      <CatchUpPanel source={source} />
      <SourceRefusals id={connection_id} />
      <Panel title="Latest receipts" actions={<AllReceipts filters={{ connection_id }} />} flush>
        <RecentReceipts filters={{ connection_id }}>
          <HowToSend source={source} />
        </RecentReceipts>
      </Panel>
    </>
  );
}

function Found(props: SourceProps): ReactNode {
  const { source } = props;
  const manages = useSession().can('connection.manage');
  const [settingUp, setSettingUp] = useState(manages && source.subscriptions.length === 0);
  return (
    <Page
      title={source.name}
      parent={{ title: 'Sources', to: '/sources' }}
      about={
        <>
          {profileOf(source).title} · <code>{source.connection_id}</code>
        </>
      }
      actions={
        manages && (
          <>
            <Opens label="Edit">{(close) => <EditSourceDialog source={source} onClose={close} />}</Opens>
            <DeleteSource {...props} />
          </>
        )
      }
    >
      {!settingUp && source.subscriptions.some(({ current_key }) => isPlaceholder(current_key)) && (
        <Notice tone="warn" action={manages && <button onClick={() => setSettingUp(true)}>Finish setting up</button>}>
          It does not have {profileOf(source).title}'s secret yet, so it refuses every event.
        </Notice>
      )}
      {settingUp ? <Setup source={source} onDone={() => setSettingUp(false)} /> : <Details {...props} />}
    </Page>
  );
}

export function SourcePage({ id }: { id: string }): ReactNode {
  const catalog = useCatalog();
  return (
    <Loaded query={catalog}>
      {({ sources, routines }) => {
        const source = sources.find(({ connection_id }) => connection_id === id);
        if (source) return <Found key={id} source={source} routines={routinesOf(source, routines)} />;
        return !catalog.isFetching && <Missing what="source" back="/sources" />;
      }}
    </Loaded>
  );
}
