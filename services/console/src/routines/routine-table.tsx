import type { ReactNode } from 'react';
import type { Routine } from '#libs/api';
import { LastEvent } from '../receipts/recent-receipts.js';
import { formatCount } from '../ui/format.js';
import { Link } from '../ui/link.js';
import { Table } from '../ui/table.js';
import { Outside } from '../ui/text.js';
import { RoutineState, When, Where } from './words.js';

function Takes({ routine: { trigger, event_type, filters } }: { routine: Routine }): ReactNode {
  if (trigger.type === 'schedule') return <span className="muted">every tick</span>;
  const types = event_type ?? (trigger.type === 'subscription' && trigger.event_types?.join(', '));
  return (
    <>
      {types ? <Outside text={types} /> : <span className="muted">any type</span>}
      {filters.length > 0 && <span className="muted">, {formatCount(filters.length, 'filter')}</span>}
    </>
  );
}

export function RoutineTable({ routines, brief }: { routines: Routine[]; brief?: boolean }): ReactNode {
  return (
    <Table
      rows={routines}
      keyOf={(routine) => routine.routine_id}
      columns={[
        {
          title: 'Name',
          cell: ({ routine_id, name }) => (
            <Link className="row-link" to={`/routines/${routine_id}`}>
              {name}
            </Link>
          ),
        },
        !brief && { title: 'When', minor: true, cell: ({ trigger }) => <When trigger={trigger} /> },
        { title: 'Takes', minor: true, cell: (routine) => <Takes routine={routine} /> },
        !brief && { title: 'Target', minor: true, cell: ({ target }) => <Where target={target} /> },
        !brief && {
          title: 'Last event',
          width: 130,
          minor: true,
          cell: ({ routine_id }) => <LastEvent filters={{ routine_id }} />,
        },
        { title: 'State', width: 110, cell: (routine) => <RoutineState routine={routine} /> },
      ]}
    />
  );
}
