import type { ReactNode } from 'react';
import type { Answer } from '#libs/api';
import { ApiError } from '#libs/client';
import type { RunId, RunStatus } from '#libs/model';
import { LIVE_MS, useApi } from '../session/hooks.js';
import { useMayCall } from '../session/session.js';
import { Missing } from '../ui/empty.js';
import { visible } from '../ui/format.js';
import { Link } from '../ui/link.js';
import { Loaded } from '../ui/loaded.js';
import { Problem } from '../ui/notice.js';
import { Page, Panel } from '../ui/page.js';
import { ActionButton } from '../ui/toasts.js';
import { ArrivalSteps } from './arrival-steps.js';
import { BodyPanel } from './body-panel.js';
import { Status, TestMark } from './outcome.js';
import { PublishedStep, RunSteps } from './run-steps.js';

const RUN_ACTIONS = [
  { name: 'cancelRuns', label: 'Cancel run', done: 'The run is cancelled.', when: ['queued', 'running', 'retrying'] },
  {
    name: 'retryRuns',
    label: 'Retry now',
    done: 'The run is queued again.',
    when: ['retrying', 'failed', 'cancelled'],
  },
  { name: 'replayRuns', label: 'Replay', done: 'A new run is queued, with a receipt of its own.', when: undefined },
] as const;

function RunActions({ runId, status }: { runId: RunId; status: RunStatus }): ReactNode {
  const mayCall = useMayCall();
  return RUN_ACTIONS.filter(({ name, when }) => mayCall(name) && (when?.some((each) => each === status) ?? true)).map(
    ({ name, label, done }) => (
      <ActionButton
        key={name}
        act={async (client) => {
          const { count } = await client.call(name, { body: { run_ids: [runId] } });
          if (count > 0) return done;
          // With the same idempotency key, the next press would get this answer again whatever the run's state.
          client.forgetKeys();
          throw new Error('Nothing changed: the run has moved on, or its body is no longer kept');
        }}
      >
        {label}
      </ActionButton>
    ),
  );
}

function Found({ receipt }: { receipt: Answer<'readReceipt'> }): ReactNode {
  const { run_id, routine_id, evidence_id, event_type } = receipt;
  const published = receipt.run_status === 'published';
  const run = useApi('readRun', { run_id: run_id! }, { enabled: run_id !== null && !published, everyMs: LIVE_MS });
  const run_status = (!published && run.data?.run_status) || receipt.run_status;
  const actions = (
    <>
      <Link className="button" to="/receipts" params={{ evidence_id }}>
        All its receipts
      </Link>
      {run_id && run_status && <RunActions runId={run_id} status={run_status} />}
    </>
  );
  return (
    <Page
      title={visible(event_type ?? 'Event without a type')}
      parent={{ title: 'Receipts', to: '/receipts' }}
      badge={
        <>
          <TestMark test={receipt.evidence.trust === 'test'} />
          <Status receipt={{ result: receipt.result, run_status }} />
        </>
      }
      about={<code>{receipt.receipt_id}</code>}
      actions={actions}
    >
      <div className="columns">
        <Panel title="What happened">
          <ol className="steps">
            <ArrivalSteps receipt={receipt} />
            {published ? <PublishedStep routineId={routine_id!} /> : run.data && <RunSteps run={run.data} />}
          </ol>
          <Problem error={run.error} />
        </Panel>
        <BodyPanel evidenceId={receipt.evidence_id} />
      </div>
    </Page>
  );
}

export function ReceiptPage({ id }: { id: string }): ReactNode {
  // A link can be a moment ahead of the receipt, so a missing one is asked for again too.
  const query = useApi('readReceipt', { receipt_id: id }, { everyMs: 2 * LIVE_MS });
  if (query.error instanceof ApiError && query.error.status === 404) return <Missing what="receipt" back="/receipts" />;
  return <Loaded query={query}>{(receipt) => <Found receipt={receipt} />}</Loaded>;
}
