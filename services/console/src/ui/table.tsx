import type { ReactNode } from 'react';
import type { Page } from '#libs/api';
import { useParams } from './link.js';

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  /** In pixels. Columns without one share the rest. */
  width?: number;
  /** In a narrow panel it goes under the rest of its row, with its title. */
  minor?: boolean;
}

interface TableProps<Row> {
  rows: readonly Row[];
  keyOf: (row: Row) => string;
  columns: (Column<Row> | false)[];
}

/** A link with the class `row-link` makes its whole row a link, and a stop for the keys "j" and "k". */
export function Table<Row>({ rows, keyOf, columns: given }: TableProps<Row>): ReactNode {
  const columns = given.filter((column) => column !== false);
  return (
    <table>
      <thead>
        <tr>
          {columns.map((column) => (
            <th key={column.title} scope="col" style={{ width: column.width }}>
              {column.title || <span className="unseen">Actions</span>}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={keyOf(row)}>
            {columns.map((column) => (
              <td
                key={column.title}
                className={column.minor ? 'minor' : column.width ? undefined : 'fill'}
                data-title={column.title}
              >
                {column.cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** The cursor is in the address, so the browser's Back goes to the page before. */
export function Pager({ page: { next_cursor } }: { page: Page }): ReactNode {
  const [{ cursor }, setParams] = useParams();
  if (!cursor && !next_cursor) return null;
  return (
    <footer className="row">
      <button disabled={!cursor} onClick={() => setParams({})}>
        Newest
      </button>
      <button disabled={!next_cursor} onClick={() => setParams({ cursor: next_cursor })}>
        Older
      </button>
    </footer>
  );
}
