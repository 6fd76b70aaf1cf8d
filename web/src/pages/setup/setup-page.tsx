import { SegmentedControl } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { Link } from '@tanstack/react-router';
import { useState } from 'react';
import type { Status } from '../../../../src/system/answers.ts';
import { isStoreEmpty, useStatus } from '../../api/queries.ts';
import { CopyIcon } from '../../components/copy-icon.tsx';
import { Card, QueryFailed } from '../../components/panel.tsx';
import classes from './setup.module.css';
import { snippetsFor } from './snippets.ts';

export function SetupPage() {
  useDocumentTitle('Send data · Truespan');
  const status = useStatus();
  const [chosen, setChosen] = useState('Node.js');
  if (status.isError) return <QueryFailed query={status} />;
  if (!status.data) return null;

  const { grpcPort, tokensRequired } = status.data.listening;
  // The page's own address is right even behind a proxy or a mapped port.
  const httpUrl = location.origin;
  const endpoints = {
    'OTLP over HTTP': httpUrl,
    'OTLP over gRPC': `http://${location.hostname}:${grpcPort}`,
  };
  const snippets = snippetsFor({ httpUrl, tokensRequired });
  const snippet = snippets.find(({ label }) => label === chosen)?.text ?? '';
  const waiting = isStoreEmpty(status.data);
  const choice = (
    <SegmentedControl
      aria-label="Sender"
      data={snippets.map(({ label }) => label)}
      value={chosen}
      onChange={setChosen}
    />
  );

  return (
    <div className={classes.setup}>
      <div className={classes.intro}>
        {waiting && (
          <p className={classes.waiting} role="status">
            Waiting for the first span
          </p>
        )}
        <h1>{waiting ? 'Send your first trace' : 'Send data'}</h1>
        <p className="muted">
          Point any OpenTelemetry SDK or Collector at Truespan.{' '}
          {waiting ? (
            'Your services appear as soon as a span arrives.'
          ) : (
            <Link to="/" className="link">
              See the services that already report.
            </Link>
          )}
        </p>
      </div>
      {waiting && <OtherSignals ingest={status.data.ingest} />}
      <div className={classes.endpoints}>
        {Object.entries(endpoints).map(([title, url]) => (
          <Card key={title} title={title} actions={<CopyIcon text={url} what={`the address for ${title}`} />}>
            <code className="mono">{url}</code>
          </Card>
        ))}
      </div>
      <Card title="Settings" actions={choice}>
        <div className={classes.snippet}>
          <pre className="mono">{snippet}</pre>
          <CopyIcon text={snippet} what="the settings" />
        </div>
      </Card>
      {tokensRequired && (
        <p className="muted">
          Replace INGEST_TOKEN with the ingest token that Truespan made at first start, or one from the Access
          page.
        </p>
      )}
      <p className="muted">
        Nothing to send yet? <code className="mono">truespan demo</code> runs a made-up shop, and{' '}
        <code className="mono">truespan open FILE</code> shows an OTLP file.
      </p>
    </div>
  );
}

const OTHER_PAGES = { logs: '/logs', metrics: '/metric', profiles: '/profiles' } as const;

/** Whoever begins with logs or metrics must not think that nothing arrives. */
function OtherSignals({ ingest }: Pick<Status, 'ingest'>) {
  return (['logs', 'metrics', 'profiles'] as const)
    .filter((signal) => ingest[signal].accepted > 0)
    .map((signal) => (
      <p key={signal}>
        No span has arrived yet, but {signal} have.{' '}
        <Link to={OTHER_PAGES[signal]} className="link">
          See the {signal}.
        </Link>
      </p>
    ));
}
