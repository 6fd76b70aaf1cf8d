import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import classes from './list-card.module.css';
import { Card, QueryFailed } from './panel.tsx';

export interface ListColumn<Row> {
  header: string;
  numeric?: boolean;
  cell: (row: Row) => ReactNode;
}

interface Props<Answer, Row> {
  title: string;
  actions?: ReactNode;
  query: UseQueryResult<Answer>;
  rows: (answer: Answer) => Row[];
  columns: ListColumn<Row>[];
  rowKey: (row: Row) => string;
  empty: string;
  /** Goes under the rows. */
  children?: ReactNode;
}

/** A short table of things that are not telemetry, whose cells may hold controls. */
export function ListCard<Answer, Row>(props: Props<Answer, Row>) {
  const { title, actions, query, columns, rowKey, empty, children } = props;
  const rows = query.data === undefined ? [] : props.rows(query.data);
  return (
    <Card title={title} actions={actions}>
      {query.isError && <QueryFailed query={query} />}
      {!query.isError && rows.length === 0 && (
        <p className={`muted ${classes.note}`} aria-busy={query.isLoading}>
          {query.isLoading ? 'Loading…' : empty}
        </p>
      )}
      {!query.isError && rows.length > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which must work by keys too
        <div className={classes.scroller} tabIndex={0}>
          <table className={classes.table} aria-label={title}>
            <thead className="column-heads">
              <tr>
                {columns.map(({ header, numeric }) => (
                  <th key={header} scope="col" data-numeric={numeric}>
                    {header}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {rows.map((row) => (
                <tr key={rowKey(row)}>
                  {columns.map(({ header, numeric, cell }) => (
                    <td key={header} data-numeric={numeric}>
                      {cell(row)}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
      {children}
    </Card>
  );
}
