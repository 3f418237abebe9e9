import type { ReactNode } from 'react';
import { useApi } from '../session/hooks.js';
import { Link } from '../ui/link.js';
import { Panel } from '../ui/page.js';
import { Table } from '../ui/table.js';

/** Shown only in a workspace that has any. */
export function SendersPanel(): ReactNode {
  const senders = useApi('listSenders', {}).data?.profiles ?? [];
  return (
    senders.length > 0 && (
      <Panel title="Senders of your own" flush>
        <Table
          rows={senders}
          keyOf={({ provider }) => provider}
          columns={[
            {
              title: 'Vendor',
              cell: ({ provider }) => (
                <Link className="row-link" to={`/sources/senders/${provider}`}>
                  {provider}
                </Link>
              ),
            },
            { title: 'Verified by', width: 180, minor: true, cell: ({ verify }) => verify.type },
            { title: 'Trust', width: 190, minor: true, cell: ({ trust }) => trust },
          ]}
        />
      </Panel>
    )
  );
}
