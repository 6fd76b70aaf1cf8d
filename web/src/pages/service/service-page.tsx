import { Button, Group } from '@mantine/core';
import { Link, Navigate, useSearch } from '@tanstack/react-router';
import { lazy } from 'react';
import { allOf, term } from '../../../../src/search/write.ts';
import { useRed } from '../../api/queries.ts';
import { BelowTheFold } from '../../components/below-the-fold.tsx';
import { FilterChip } from '../../components/filter-chip.tsx';
import { Page } from '../../components/page.tsx';
import { ServiceDot } from '../../components/service-name.tsx';
import { ServiceDeploys } from '../changes/service-deploys.tsx';
import { ServiceStatements } from '../databases/service-statements.tsx';
import { ServiceExceptions } from '../exceptions/service-exceptions.tsx';
import { keptSpans } from '../explore/population.tsx';
import { ProblemBadge } from '../services/problem-badge.tsx';
import { EndpointsPanel } from './endpoints-panel.tsx';
import { ExamplesPanel } from './examples-panel.tsx';
import { RedCharts } from './red-charts.tsx';
import classes from './service.module.css';
import { SummaryPanel } from './summary-panel.tsx';

const LowerPanels = lazy(() =>
  import('./lower-panels.tsx').then(({ LowerPanels }) => ({ default: LowerPanels })),
);

const DEFAULT_APDEX_MS = '500';

export function ServicePage() {
  const { service } = useSearch({ from: '/service' });
  // The key keeps one service's numbers from standing in for the next while those load.
  return service === undefined ? <Navigate to="/" replace /> : <Service key={service} service={service} />;
}

function Service({ service }: { service: string }) {
  const { endpoint } = useSearch({ from: '/service' });
  const chosen = endpoint !== undefined && (
    <FilterChip label={`Endpoint: ${endpoint}`} clears={['endpoint']} />
  );
  const q = allOf(term('service', service), endpoint !== undefined && term('endpoint', endpoint));
  const actions = (
    <Group gap={8}>
      <Button renderRoot={(props) => <Link to="/changes" search={{ service }} {...props} />}>
        What changed
      </Button>
      <Button renderRoot={(props) => <Link to="/outliers" search={{ q }} {...props} />}>Find outliers</Button>
      <Button renderRoot={(props) => <Link to="/explore" search={{ q }} {...props} />}>Explore</Button>
      <Button renderRoot={(props) => <Link to="/logs" search={{ q: term('service', service) }} {...props} />}>
        Logs
      </Button>
      <Button renderRoot={(props) => <Link to="/metric" search={{ service }} {...props} />}>Metrics</Button>
      <Button renderRoot={(props) => <Link to="/profiles" search={{ service }} {...props} />}>
        Profiles
      </Button>
    </Group>
  );
  return (
    <Page
      title={service}
      mark={<ServiceDot name={service} size={11} />}
      facts={
        <>
          <ProblemBadge service={service} />
          {chosen}
        </>
      }
      actions={actions}
    >
      <ServiceDeploys service={service} />
      <Calls service={service} q={q} />
      <div className={classes.lists}>
        <ServiceStatements service={service} />
        <ServiceExceptions service={service} />
      </div>
      <BelowTheFold label="Show logs, metrics and neighbours">
        <LowerPanels service={service} oneEndpoint={endpoint !== undefined} />
      </BelowTheFold>
    </Page>
  );
}

/** A component of its own, so that its requests start before those of the panels below it. */
function Calls({ service, q }: { service: string; q: string }) {
  const { endpoint, apdexMs = DEFAULT_APDEX_MS } = useSearch({ from: '/service' });
  const byEndpoint = { groupBy: 'endpoint', totalsOnly: true, maxGroups: 1000 };
  // A service with no entry spans is shown by all its spans. Only such a service waits for a second round.
  const hasNoEntry = useRed({ service, ...byEndpoint }).data?.series.length === 0;
  const spans = { service, kind: hasNoEntry ? 'all' : undefined };
  const overview = useRed({ ...spans, endpoint, apdexMs, maxDataPoints: 100 });
  const endpoints = useRed({ ...spans, ...byEndpoint });
  const examples = useRed({ ...spans, endpoint, totalsOnly: true, examples: 20 });
  return (
    <>
      <SummaryPanel query={overview} filter={{ service, endpoint }} apdexMs={apdexMs} />
      <RedCharts
        query={overview}
        of={{ name: endpoint ?? service, spans: keptSpans({ q, kind: spans.kind }) }}
      />
      <div className={classes.lists}>
        <EndpointsPanel query={endpoints} service={service} />
        <ExamplesPanel query={examples} />
      </div>
    </>
  );
}
