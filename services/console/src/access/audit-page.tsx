import { History } from 'lucide-react';
import type { ReactNode } from 'react';
import type { AuditEvent } from '#libs/model';
import { useNames } from '../session/catalog.js';
import { SLOW_MS, useApi } from '../session/hooks.js';
import { useSession } from '../session/session.js';
import { Empty } from '../ui/empty.js';
import { Link, useParams } from '../ui/link.js';
import { Loaded } from '../ui/loaded.js';
import { Page } from '../ui/page.js';
import { Pager, Table } from '../ui/table.js';
import { NONE, Time } from '../ui/text.js';

function Subject({ event }: { event: AuditEvent }): ReactNode {
  const nameOf = useNames();
  const tokens = useApi('listTokens', {}, { enabled: useSession().can('token.manage') }).data?.tokens;
  const id = event.routine_id ?? event.connection_id ?? event.token_id;
  if (!id) return NONE;
  if (nameOf(id) === id)
    return tokens?.find(({ token_id }) => token_id === id)?.name ?? <code className="muted">{id}</code>;
  return (
    <Link className="row-link" to={`${event.routine_id ? '/routines' : '/sources'}/${id}`}>
      {nameOf(id)}
    </Link>
  );
}

export function AuditPage(): ReactNode {
  const [{ cursor }] = useParams();
  const query = useApi('listAuditEvents', { query: { cursor } }, { everyMs: SLOW_MS, keep: true });
  return (
    <Page title="Audit trail" about="Every change of configuration, and whose token made it.">
      <div className="panel">
        <Loaded query={query}>
          {(page) =>
            page.audit_events.length === 0 ? (
              <Empty icon={History} title="No changes yet">
                Adding a source, a routine or a token is recorded here.
              </Empty>
            ) : (
              <>
                <Table
                  rows={page.audit_events}
                  keyOf={(event) => event.audit_event_id}
                  columns={[
                    { title: 'When', width: 140, cell: (event) => <Time at={event.occurred_at} /> },
                    { title: 'Action', cell: ({ action }) => <code>{action}</code> },
                    { title: 'Of', cell: (event) => <Subject event={event} /> },
                    {
                      title: 'Key',
                      minor: true,
                      cell: ({ key_version }) => <code className="muted">{key_version}</code>,
                    },
                    {
                      title: 'By',
                      cell: ({ actor }) => <span title={`${actor.role}, ${actor.token_id}`}>{actor.name}</span>,
                    },
                  ]}
                />
                <Pager page={page} />
              </>
            )
          }
        </Loaded>
      </div>
    </Page>
  );
}
