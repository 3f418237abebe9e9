import { History } from 'lucide-react';
import type { ReactNode } from 'react';
import { AUDIT_ACTIONS } from '#libs/api/documents';
import { actorInWords, type AuditEvent, auditLines } from '#libs/model';
import { Pick } from '../receipts/filter-bar.js';
import { useNames } from '../session/catalog.js';
import { SLOW_MS, useApi } from '../session/hooks.js';
import { Empty } from '../ui/empty.js';
import { visible } from '../ui/format.js';
import { Link, useParams } from '../ui/link.js';
import { Loaded } from '../ui/loaded.js';
import { Page } from '../ui/page.js';
import { Pager } from '../ui/pager.js';
import { Table } from '../ui/table.js';
import { NONE, Time } from '../ui/text.js';

const ACTIONS = Object.entries(AUDIT_ACTIONS)
  .flatMap(([kind, verbs]) => [...(verbs.length > 1 ? ['*'] : []), ...verbs].map((verb) => `${kind}.${verb}`))
  .map((action) => [action, action] as const);

/** By its name at the time, with a link for as long as it exists. */
function Subject({ event }: { event: AuditEvent }): ReactNode {
  const nameOf = useNames();
  const id = event.subscriber_id ? undefined : (event.routine_id ?? event.connection_id);
  if (!event.name) return NONE;
  const name = visible(event.name);
  if (!id || nameOf(id) === id) return name;
  return <Link to={`${event.routine_id ? '/routines' : '/sources'}/${id}`}>{name}</Link>;
}

function Details({ event }: { event: AuditEvent }): ReactNode {
  return (
    <span className="wrap mono muted">
      {auditLines(event).map((line) => (
        <div key={line}>{visible(line)}</div>
      ))}
    </span>
  );
}

export function AuditPage(): ReactNode {
  const [{ cursor, action }] = useParams();
  const query = useApi('listAuditEvents', { query: { cursor, action } }, { everyMs: SLOW_MS, keep: true });
  return (
    <Page
      title="Audit trail"
      about="Who changed, retried, read or erased what."
      actions={<Pick name="action" label="Action" options={ACTIONS} />}
    >
      <div className="panel">
        <Loaded query={query}>
          {(page) =>
            page.audit_events.length === 0 ? (
              <Empty icon={History} title={action ? 'No event has this action' : 'No changes yet'}>
                Adding a source, a routine or a token is recorded here.
              </Empty>
            ) : (
              <>
                <Table
                  rows={page.audit_events}
                  keyOf={(event) => event.audit_event_id}
                  columns={[
                    { title: 'When', width: 140, cell: (event) => <Time at={event.occurred_at} /> },
                    { title: 'Action', width: 190, cell: ({ action }) => <code>{action}</code> },
                    { title: 'Of', width: 160, minor: true, cell: (event) => <Subject event={event} /> },
                    { title: 'Details', minor: true, cell: (event) => <Details event={event} /> },
                    {
                      title: 'By',
                      width: 170,
                      minor: true,
                      cell: ({ actor }) => (
                        <span title={`${actor.role}, ${actor.token_id}`}>{visible(actorInWords(actor))}</span>
                      ),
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
