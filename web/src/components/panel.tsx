import { Button } from '@mantine/core';
import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Meta } from '../../../src/api/meta.ts';
import type { PanelDefinition } from '../../../src/dashboards/definition.ts';
import { Message } from './message.tsx';
import classes from './panel.module.css';
import { KeepButton } from './panel-keep.tsx';
import { SourceLine } from './source-line.tsx';

/** What the place of a panel decides, as against its answer. */
export interface PanelFrame {
  title: string;
  /** For a panel that the page's own title already names. */
  hideTitle?: boolean;
  actions?: ReactNode;
  /** The same question as a dashboard's panel, which offers "Add to dashboard". */
  keep?: PanelDefinition;
  /** Of the body, in every state. Without it the panel fills its flex or grid parent. */
  height?: number;
}

interface Props<Answer> extends PanelFrame {
  query: UseQueryResult<Answer>;
  /** Returns the likely reason when the answer holds nothing to show. */
  empty?: (answer: Answer) => ReactNode;
  children: (answer: Answer) => ReactNode;
}

/** One answer in its four states (loading, error, empty and data), above the line that gives its source. */
export function Panel<Answer extends { meta: Meta }>(props: Props<Answer>) {
  const { title, hideTitle, actions, keep, query, height } = props;
  return (
    <section
      className={classes.panel}
      data-fill={height === undefined}
      aria-label={title}
      aria-busy={query.isPending || query.isPlaceholderData}
    >
      {!hideTitle && (
        <div className={classes.header}>
          <h2 className="ellipsis">{title}</h2>
          {keep ? (
            <div className={classes.actions}>
              {actions}
              <KeepButton panel={keep} />
            </div>
          ) : (
            actions
          )}
        </div>
      )}
      <div className={classes.body} style={{ height }}>
        <div className={classes.content} data-stale={query.isPlaceholderData}>
          <Body {...props} />
        </div>
      </div>
      <SourceLine meta={query.isError ? undefined : query.data?.meta} />
    </section>
  );
}

function Body<Answer>({ query, empty, children }: Props<Answer>) {
  if (query.isError) return <QueryFailed query={query} />;
  if (query.isPending) return <div className={classes.loading} />;
  return empty?.(query.data) || children(query.data);
}

export function QueryFailed({ query }: { query: UseQueryResult }) {
  const retry = (
    <Button loading={query.isFetching} onClick={() => query.refetch()}>
      Retry
    </Button>
  );
  return (
    <Message title="Could not load this" failed action={retry}>
      {query.error?.message}
    </Message>
  );
}

/** The panel's frame, for content that is not an answer about telemetry. */
export function Card({
  title,
  actions,
  children,
}: {
  title: string;
  actions?: ReactNode;
  children: ReactNode;
}) {
  return (
    <section className={classes.panel} aria-label={title}>
      <div className={classes.header}>
        <h2 className="ellipsis">{title}</h2>
        {actions}
      </div>
      <div className={classes.cardBody}>{children}</div>
    </section>
  );
}
