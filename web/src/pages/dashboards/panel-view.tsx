import { useNavigate } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import type { PanelDefinition, QuestionOf } from '../../../../src/dashboards/definition.ts';
import { type Chosen, fill, fillQuestion } from '../../../../src/dashboards/variables.ts';
import type { LogsAnswer } from '../../../../src/logs/answers.ts';
import type { HeatmapAnswer } from '../../../../src/traces/analysis/answers.ts';
import { useScopedApi } from '../../api/use-api.ts';
import { EmptyWindow } from '../../components/empty-window.tsx';
import { Card, Panel } from '../../components/panel.tsx';
import { usePopulation } from '../explore/population.tsx';
import { logsLink } from '../logs/links.ts';
import { LogTable } from '../logs/log-table.tsx';
import { NoLogs } from '../logs/records-panels.tsx';
import { Heatmap } from '../outliers/heatmap.tsx';
import { BUCKETS_PER_ROW } from '../outliers/latency-scale.ts';
import classes from './dashboards.module.css';
import { type Frame, linked } from './frame.tsx';
import { SeriesPanel } from './series-panels.tsx';

const NEWEST_LOGS = 100;

interface Props {
  panel: PanelDefinition;
  chosen: Chosen;
  /** In place of the link to the explorer. */
  actions?: ReactNode;
}

export function PanelView({ panel, chosen, actions }: Props) {
  const inWords = (text: string) => fill(text, chosen, (value) => value || 'All');
  const frame = { title: inWords(panel.title), actions };
  switch (panel.type) {
    case 'text':
      return <TextPanel {...frame} text={inWords(panel.text)} />;
    case 'heatmap':
      return <HeatmapPanel {...frame} question={fillQuestion(panel.question, chosen)} />;
    case 'logs':
      return <LogsPanel {...frame} question={fillQuestion(panel.question, chosen)} />;
    default:
      return <SeriesPanel {...frame} type={panel.type} question={fillQuestion(panel.question, chosen)} />;
  }
}

/** Plain text, in which web addresses are links. */
function TextPanel({ text, ...frame }: Frame & { text: string }) {
  const pieces = text.split(/(https?:\/\/[^\s<>"]*[^\s<>".,;:!?)])/);
  return (
    <Card {...frame}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which must work by keys too */}
      <div className={classes.text} tabIndex={0}>
        {pieces.map((piece, index) =>
          index % 2 === 0 ? (
            piece
          ) : (
            // biome-ignore lint/suspicious/noArrayIndexKey: addresses may be equal, and hold no state
            <a key={index} href={piece} className="link" target="_blank" rel="noreferrer">
              {piece}
            </a>
          ),
        )}
      </div>
    </Card>
  );
}

const isEmpty = ({ columns }: HeatmapAnswer) => columns.length === 0;

/** A box that is dragged on it opens as outliers. */
function HeatmapPanel({ question: { q, kind, step }, ...frame }: Frame & { question: QuestionOf<'spans'> }) {
  const navigate = useNavigate();
  const { query } = usePopulation(
    '/api/heatmap',
    { q, kind },
    { bucketsPerRow: BUCKETS_PER_ROW, step },
    isEmpty,
  );
  return (
    <Panel
      {...linked(frame, { to: '/outliers', search: { q, kind } })}
      query={query}
      empty={(answer) => isEmpty(answer) && <EmptyWindow />}
    >
      {(answer) => (
        <Heatmap
          answer={answer}
          box={{}}
          onSelect={(box) => navigate({ to: '/outliers', search: { q, kind, ...box } })}
        />
      )}
    </Panel>
  );
}

function LogsPanel({ question: { q = '' }, ...frame }: Frame & { question: QuestionOf<'logs'> }) {
  const navigate = useNavigate();
  const query = useScopedApi<LogsAnswer>('/api/logs', { q, limit: NEWEST_LOGS });
  return (
    <Panel
      {...linked(frame, logsLink(q))}
      query={query}
      empty={({ logs }) => logs.length === 0 && <NoLogs filtered={q !== ''} />}
    >
      {({ logs }) => <LogTable logs={logs} onOpen={({ id }) => navigate(logsLink(q, id))} />}
    </Panel>
  );
}
