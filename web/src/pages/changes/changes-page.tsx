import { Link, useSearch } from '@tanstack/react-router';
import type { ChangesAnswer } from '../../../../src/changes/answers.ts';
import { term } from '../../../../src/search/write.ts';
import { useRed } from '../../api/queries.ts';
import { useScopedApi } from '../../api/use-api.ts';
import { Message } from '../../components/message.tsx';
import { Page } from '../../components/page.tsx';
import { serviceLink } from '../../url/links.ts';
import { RedCharts } from '../service/red-charts.tsx';
import classes from './changes.module.css';
import { ComparisonPicker } from './comparison-picker.tsx';
import { DeploysPanel } from './deploys-panel.tsx';
import { FindingsPanel } from './findings-panel.tsx';

export function ChangesPage() {
  const { from, to, env, ...choice } = useSearch({ from: '/changes' });
  const { service } = choice;
  const enabled = service !== undefined;
  const changes = useScopedApi<ChangesAnswer>('/api/changes', choice, { enabled });
  const answer = enabled && !changes.isPlaceholderData ? changes.data : undefined;
  const kind = changes.data?.population === 'root' ? 'all' : undefined;
  const red = useRed({ service, kind, maxDataPoints: 100 }, enabled);

  const back = enabled && (
    <Link {...serviceLink({ service })} className="link ellipsis">
      {service}
    </Link>
  );
  return (
    <Page title="Changes" facts={back} actions={<ComparisonPicker answer={answer} />}>
      {enabled && (
        <RedCharts
          query={red}
          of={{ name: service, spans: { source: 'spans', q: term('service', service), kind } }}
        />
      )}
      <div className={classes.columns}>
        <DeploysPanel chosen={answer?.deploy} />
        {enabled ? (
          <FindingsPanel query={changes} />
        ) : (
          <div className={classes.invitation}>
            <Message title="Choose a deploy or a service">
              Two versions or two windows are compared, and the differences are ranked by their effect on
              callers.
            </Message>
          </div>
        )}
      </div>
    </Page>
  );
}
