import type { ReactNode } from 'react';
import type { ListedReceipt } from '#libs/api';
import type { ReceiptFilters } from '#libs/api/documents';
import { useNames } from '../session/catalog.js';
import { Link } from '../ui/link.js';
import { Table } from '../ui/table.js';
import { NONE, Outside, Time } from '../ui/text.js';
import { remarkOn, Status, TestMark } from './outcome.js';

/** Leaves out the columns that `within` fixes. */
export function ReceiptTable({
  receipts,
  within = {},
}: {
  receipts: ListedReceipt[];
  within?: ReceiptFilters;
}): ReactNode {
  const nameOf = useNames();
  return (
    <Table
      rows={receipts}
      keyOf={(receipt) => receipt.receipt_id}
      columns={[
        {
          title: 'Arrived',
          width: 134,
          cell: ({ receipt_id, occurred_at }) => (
            <Link className="row-link light" to={`/receipts/${receipt_id}`}>
              <Time at={occurred_at} />
            </Link>
          ),
        },
        {
          title: 'Event',
          cell: (receipt) => (
            <>
              <TestMark test={receipt.test} />
              <Outside text={receipt.event_type} />
            </>
          ),
        },
        !within.connection_id &&
          !within.routine_id && {
            title: 'Source',
            width: 150,
            minor: true,
            cell: ({ connection_id }) => (connection_id ? nameOf(connection_id) : NONE),
          },
        !within.routine_id && {
          title: 'Routine',
          minor: true,
          cell: ({ routine_id }) => (routine_id ? nameOf(routine_id) : NONE),
        },
        Boolean(within.connection_id ?? within.routine_id) && {
          title: 'Delivery id',
          minor: true,
          cell: (receipt) => (
            <span className="muted">
              <Outside text={receipt.delivery_id} />
            </span>
          ),
        },
        { title: 'Outcome', width: 112, cell: (receipt) => <Status receipt={receipt} /> },
        {
          title: 'Note',
          width: 270,
          minor: true,
          cell: (receipt) => <span className="muted">{remarkOn(receipt)}</span>,
        },
      ]}
    />
  );
}
