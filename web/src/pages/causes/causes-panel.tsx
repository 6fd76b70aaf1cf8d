import type { UseQueryResult } from '@tanstack/react-query';
import type { CausesAnswer, CitedEvidence, Hypothesis } from '../../../../src/causes/answers.ts';
import { useStateApi } from '../../api/use-state-api.ts';
import { Notice } from '../../components/message.tsx';
import { Card, QueryFailed } from '../../components/panel.tsx';
import { formatMinute } from '../../format/time.ts';
import classes from './causes.module.css';
import { EvidenceLink } from './evidence-link.tsx';
import { VerdictCard } from './verdict-card.tsx';

/** The evidence grows by whole minutes. */
const REFRESH_MS = 60_000;

const PAGE_NAMES: Record<string, string> = {
  '/changes': 'What changed',
  '/exception': 'Exception',
  '/map': 'Map',
  '/outliers': 'Outliers',
  '/search': 'Spans',
  '/service': 'Service',
};

const formatWindow = ({ from, to }: { from: string; to: string }): string =>
  `${formatMinute(Date.parse(from))}–${formatMinute(Date.parse(to))}`;

const isSameLink = (a: CitedEvidence, b?: CitedEvidence): boolean =>
  JSON.stringify(a.link) === JSON.stringify(b?.link);

export const useCauses = (problemPath: string): UseQueryResult<CausesAnswer> =>
  useStateApi(`${problemPath}/causes`, REFRESH_MS);

/** `path` is the problem's route. */
export function CausesPanel({ path, query }: { path: string; query: UseQueryResult<CausesAnswer> }) {
  const compared = query.data?.compared;
  const source = compared && (
    <span className={classes.source} title={`Tables: ${query.data?.meta.tables.join(', ')}`}>
      Spans of {formatWindow(compared.during)} against {formatWindow(compared.before)}
      {query.data?.meta.estimated && ', estimated from samples'}
    </span>
  );
  return (
    <>
      <Card title="Likely causes" actions={source}>
        {query.isError && <QueryFailed query={query} />}
        {query.isPending && (
          <p className="muted" aria-busy>
            Looking at deploys, dependencies, attributes and exceptions…
          </p>
        )}
        {query.isSuccess && <Hypotheses {...query.data} />}
      </Card>
      <VerdictCard path={`${path}/verdicts`} hasEvidence={Boolean(query.data?.hypotheses.length)} />
    </>
  );
}

function Hypotheses({ meta, compared, hypotheses }: CausesAnswer) {
  if (compared === undefined) return <p className="muted">{meta.warnings.join(' ')}</p>;
  return (
    <div className={classes.stack}>
      {meta.warnings.length > 0 && <Notice>{meta.warnings.join(' ')}</Notice>}
      {hypotheses.length === 0 ? (
        <p className="muted">
          No suspect. No deploy, dependency, attribute or new exception fits this problem.
        </p>
      ) : (
        <ol className={classes.hypotheses}>
          {hypotheses.map((hypothesis, index) => (
            <HypothesisItem key={hypothesis.evidence[0]?.id} place={index + 1} {...hypothesis} />
          ))}
        </ol>
      )}
    </div>
  );
}

function HypothesisItem({ place, title, support, evidence }: Hypothesis & { place: number }) {
  return (
    <li className={classes.hypothesis}>
      <span className={classes.place} data-leading={place === 1 && support === 'strong'} aria-hidden>
        {place}
      </span>
      <div>
        <div className={classes.heading}>
          <h3>{title}</h3>
          {support === 'weak' && <span className={classes.weak}>Weak evidence</span>}
        </div>
        <ul className={classes.evidence}>
          {evidence.map((item, index) => (
            <li key={item.id}>
              {item.text}{' '}
              {!isSameLink(item, evidence[index - 1]) && (
                <EvidenceLink evidence={item}>{PAGE_NAMES[item.link.page] ?? 'Open'}</EvidenceLink>
              )}
            </li>
          ))}
        </ul>
      </div>
    </li>
  );
}
