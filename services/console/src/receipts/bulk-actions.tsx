import { type ReactNode, useRef } from 'react';
import type { ReceiptFilters } from '#libs/api/documents';
import type { ApiClient } from '#libs/client';
import { useMayCall } from '../session/session.js';
import { Opens } from '../ui/dialog.js';
import { CountedDialog } from './counted-dialog.js';

const ACTIONS = [
  {
    name: 'retryRuns',
    verb: 'Retry',
    done: 'retried',
    about: 'Runs that failed, were cancelled or wait for a retry are tried now, under the ids that they had.',
  },
  {
    name: 'replayRuns',
    verb: 'Replay',
    done: 'replayed',
    about: 'Each gets a new run with a new id, also if it succeeded. A target will not know it for a repeat.',
  },
  {
    name: 'cancelRuns',
    verb: 'Stop',
    done: 'cancelled',
    about: 'Runs that have not ended are cancelled. They can be retried later.',
  },
] as const;

/** Just after the newest receipt, by the server's clock. */
async function endOf(client: ApiClient, filters: ReceiptFilters): Promise<string> {
  const { receipts } = await client.call('listReceipts', { query: Object.assign({ limit: 1 }, filters) });
  return new Date(Date.parse(receipts[0]?.occurred_at ?? '1970') + 1).toISOString();
}

interface BulkProps {
  action: (typeof ACTIONS)[number];
  filters: ReceiptFilters;
  onClose: () => void;
}

function BulkDialog({ action: { name, verb, done, about }, filters, onClose }: BulkProps): ReactNode {
  // Events that arrive after the count are not acted on.
  const before = useRef<string>(undefined);
  const scope = Object.keys(filters).length > 0 ? 'that fit the filters' : 'of this workspace';
  return (
    <CountedDialog
      title={`${verb} the runs ${scope}?`}
      verb={verb}
      done={done}
      onClose={onClose}
      step={async (client, more) => {
        before.current ??= await endOf(client, filters);
        return client.call(name, { body: Object.assign({}, filters, more, { before: before.current }) });
      }}
    >
      <p className="muted">{about}</p>
    </CountedDialog>
  );
}

export function BulkActions({ filters }: { filters: ReceiptFilters }): ReactNode {
  const mayCall = useMayCall();
  return ACTIONS.filter(({ name }) => mayCall(name)).map((action) => (
    <Opens key={action.name} label={`${action.verb}…`}>
      {(close) => <BulkDialog action={action} filters={filters} onClose={close} />}
    </Opens>
  ));
}
