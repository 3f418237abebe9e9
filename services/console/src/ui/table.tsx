import type { ReactNode } from 'react';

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
