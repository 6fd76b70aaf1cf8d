// biome-ignore-all lint/a11y/useSemanticElements: rows are placed one by one, which a <table> does not allow
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid holds the focus and names its active row
// biome-ignore-all lint/a11y/useKeyWithClickEvents: the grid handles keys for its rows
import { useVirtualizer } from '@tanstack/react-virtual';
import { ArrowDown, ArrowUp } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useEffect, useId, useMemo, useRef, useState } from 'react';
import classes from './data-table.module.css';
import { hasModifier, rowAfterKey } from './row-keys.ts';

const ROW_HEIGHT = 34;

export interface Column<Row> {
  id: string;
  header: string;
  /** Pixels or a CSS length. Columns without one share what is left. */
  width?: number | string;
  /** Aligned right, and sorted largest first. */
  numeric?: boolean;
  /** Dropped when the table is narrow. */
  optional?: boolean;
  sortBy?: (row: Row) => string | number;
  cell: (row: Row) => ReactNode;
}

interface Props<Row> {
  label: string;
  rows: Row[];
  columns: Column<Row>[];
  rowKey: (row: Row) => string;
  /** A column's id, after a minus for descending. Keep it in the URL. */
  sort?: string;
  onSort?: (sort: string) => void;
  selectedKey?: string;
  /** A click on the row outside its links, or Enter. */
  onOpen: (row: Row) => void;
  /** Told which rows are drawn, for loading more about just those. Must keep its identity. */
  onVisible?: (rows: Row[]) => void;
}

function sortRows<Row>(rows: Row[], columns: Column<Row>[], sort: string | undefined): Row[] {
  const sortBy = columns.find(({ id }) => sort === id || sort === `-${id}`)?.sortBy;
  if (!sortBy) return rows;
  const sign = sort?.startsWith('-') ? -1 : 1;
  return rows.toSorted((first, second) => {
    const [a, b] = [sortBy(first), sortBy(second)];
    return sign * (typeof a === 'string' ? a.localeCompare(String(b)) : a - Number(b));
  });
}

/** Draws only the rows in view, and fills its flex parent. Arrow keys move among rows, and Enter opens one. */
export function DataTable<Row>(props: Props<Row>) {
  const { label, columns, rowKey, sort, onSort, selectedKey, onOpen, onVisible } = props;
  const rows = useMemo(() => sortRows(props.rows, columns, sort), [props.rows, columns, sort]);
  const [active, setActive] = useState(-1);
  const scroller = useRef<HTMLDivElement>(null);
  const id = useId();
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 6,
    paddingStart: ROW_HEIGHT,
    scrollPaddingStart: ROW_HEIGHT,
  });
  const items = virtualizer.getVirtualItems();
  const [first, last] = [items[0]?.index ?? 0, items.at(-1)?.index ?? -1];
  useEffect(() => {
    onVisible?.(rows.slice(first, last + 1));
  }, [onVisible, rows, first, last]);

  function onKeyDown(event: KeyboardEvent) {
    if (hasModifier(event)) return;
    const row = rows[active];
    if (event.key === 'Enter' && row && event.target === event.currentTarget) onOpen(row);
    const next = rowAfterKey(event.key, active, rows.length);
    if (next === undefined) return;
    event.preventDefault();
    scroller.current?.focus();
    setActive(next);
    virtualizer.scrollToIndex(next);
  }

  return (
    <div
      ref={scroller}
      className={classes.table}
      role="grid"
      tabIndex={0}
      aria-label={label}
      aria-rowcount={rows.length + 1}
      aria-activedescendant={active >= first && active <= last ? `${id}-${active}` : undefined}
      onKeyDown={onKeyDown}
    >
      <div className={classes.rows} role="rowgroup" style={{ height: virtualizer.getTotalSize() }}>
        <div
          className={`column-heads ${classes.head}`}
          role="row"
          aria-rowindex={1}
          style={{ height: ROW_HEIGHT }}
        >
          {columns.map((column) => (
            <Header key={column.id} column={column} sort={sort} onSort={onSort} />
          ))}
        </div>
        {items.map(({ index, start }) => {
          const row = rows[index] as Row;
          return (
            <div
              key={rowKey(row)}
              id={`${id}-${index}`}
              className={classes.row}
              role="row"
              aria-rowindex={index + 2}
              aria-selected={rowKey(row) === selectedKey}
              data-active={index === active}
              style={{ top: start, height: ROW_HEIGHT }}
              onClick={(event) => (event.target as Element).closest('a') || onOpen(row)}
            >
              {columns.map((column) => (
                <div key={column.id} role="gridcell" {...cellLayout(column)}>
                  {column.cell(row)}
                </div>
              ))}
            </div>
          );
        })}
      </div>
    </div>
  );
}

function cellLayout<Row>({ width, numeric, optional }: Column<Row>) {
  return {
    className: classes.cell,
    style: width ? { width } : { flex: 1, minWidth: 110 },
    'data-numeric': numeric,
    'data-optional': optional,
  };
}

function Header<Row>({
  column,
  sort,
  onSort,
}: { column: Column<Row> } & Pick<Props<Row>, 'sort' | 'onSort'>) {
  const [up, down] = [column.id, `-${column.id}`];
  const order = sort === up ? 'ascending' : sort === down ? 'descending' : undefined;
  const next = sort === up || (!order && column.numeric) ? down : up;
  return (
    <div role="columnheader" aria-sort={order} {...cellLayout(column)}>
      {column.sortBy && onSort ? (
        <button type="button" className={classes.sort} onClick={() => onSort(next)}>
          {column.header}
          {order && (order === 'ascending' ? <ArrowUp /> : <ArrowDown />)}
        </button>
      ) : (
        column.header
      )}
    </div>
  );
}
