import { type ReactNode, useState } from 'react';
import type { Routine } from '#libs/api';
import { ApiError } from '#libs/client';
import { Activity } from '../overview/activity.js';
import { AllReceipts, RecentReceipts } from '../receipts/recent-receipts.js';
import { SourceRefusals } from '../refusals/source-refusals.js';
import { SLOW_MS, useApi } from '../session/hooks.js';
import { useSession } from '../session/session.js';
import { Confirm } from '../ui/dialog.js';
import { Missing } from '../ui/empty.js';
import { useGo } from '../ui/link.js';
import { Loaded } from '../ui/loaded.js';
import { Page, Panel } from '../ui/page.js';
import type { Edits } from './edits.js';
import { FlowPanel } from './flow-panel.js';
import { ProposalPanel } from './proposal-panel.js';
import { hasSecrets, type Secrets, SecretsDialog } from './secrets.js';
import { SettingsPanel } from './settings-panel.js';
import { TestButton } from './test-button.js';
import { TargetPanel, UrlPanel } from './wiring-panels.js';
import { RoutineState } from './words.js';

function Actions({ routine: { routine_id, name } }: { routine: Routine }): ReactNode {
  const go = useGo();
  return (
    <>
      <TestButton routineId={routine_id} />
      <Confirm
        label="Delete"
        question={`Delete “${name}”?`}
        act={(client) => client.call('deleteRoutine', { routine_id }).then(() => go('/routines'))}
      >
        Its runs are cancelled and its receipts are deleted. If it has a URL, that stops working. This cannot be undone.
      </Confirm>
    </>
  );
}

function Card({ routine }: { routine: Routine }): ReactNode {
  const { routine_id, accepted, proposal, trigger } = routine;
  const manages = useSession().can('routine.manage') && accepted;
  const [secrets, setSecrets] = useState<Secrets>();
  const [edits, setEdits] = useState<Edits>({});
  return (
    <Page
      title={routine.name}
      parent={{ title: 'Routines', to: '/routines' }}
      badge={<RoutineState routine={routine} />}
      about={<code>{routine_id}</code>}
      actions={manages && <Actions routine={routine} />}
    >
      {proposal && <ProposalPanel routine={routine} proposal={proposal} edits={edits} onSecrets={setSecrets} />}
      {accepted && <Activity of={{ routine_id }} measures={['received', 'skipped', 'failed', 'delivery']} />}
      <div className="columns">
        <SettingsPanel routine={routine} edits={edits} setEdits={setEdits} onSecrets={setSecrets} />
        <div className="stack">
          {trigger.type === 'webhook' && <UrlPanel routine={routine} />}
          <Panel title="History" actions={<AllReceipts filters={{ routine_id }} />} flush>
            <RecentReceipts filters={{ routine_id }}>
              {manages && 'Send a test event to see it work. '}Each event shows here with its result, or why it was
              ignored.
            </RecentReceipts>
          </Panel>
          {manages && <FlowPanel routine={routine} />}
          <TargetPanel routine={routine} />
        </div>
      </div>
      <SourceRefusals id={routine_id} />
      {hasSecrets(secrets) && <SecretsDialog made={secrets!} onClose={() => setSecrets(undefined)} />}
    </Page>
  );
}

export function RoutinePage({ id }: { id: string }): ReactNode {
  const query = useApi('readRoutine', { routine_id: id }, { everyMs: SLOW_MS });
  if (query.error instanceof ApiError && query.error.status === 404) return <Missing what="routine" back="/routines" />;
  return <Loaded query={query}>{(routine) => <Card routine={routine} />}</Loaded>;
}
