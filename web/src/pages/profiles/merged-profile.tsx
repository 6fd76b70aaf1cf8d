import { Button, Group } from '@mantine/core';
import { useColorScheme, useDebouncedValue } from '@mantine/hooks';
import { useSearch } from '@tanstack/react-router';
import { useState } from 'react';
import type { FlameAnswer } from '../../../../src/profiles/answers.ts';
import { useScopedApi } from '../../api/use-api.ts';
import { Message } from '../../components/message.tsx';
import { Panel } from '../../components/panel.tsx';
import { SearchBox } from '../../components/search-box.tsx';
import { Legend } from '../../components/time-chart.tsx';
import { useAsk } from '../../url/use-ask.ts';
import { useDraft } from '../../url/use-draft.ts';
import { useSetSearch } from '../../url/use-set-search.ts';
import { FlameGraph } from './flame-graph.tsx';
import { changeColour } from './flame-paint.ts';
import { FunctionsPanel } from './functions-panel.tsx';
import { type Chosen, NO_PROFILES, TimelinePanel } from './timeline-panel.tsx';

export function MergedProfile(chosen: Chosen) {
  const { baseFrom, baseTo, focus, order = 'self', ...search } = useSearch({ from: '/profiles' });
  const ask = useAsk();
  const setSearch = useSetSearch();
  const [find, setFind] = useDraft(search.find ?? '', (text) => setSearch({ find: text || undefined }));
  const [settled] = useDebouncedValue(find, 200);
  const [picked, setPicked] = useState<string>();
  const dark = useColorScheme() === 'dark';
  const question = { ...chosen, baseFrom, baseTo };
  const query = useScopedApi<FlameAnswer>('/api/profiles/flame', question);

  const legend = [
    { label: 'Less', colour: changeColour(-1, dark) },
    { label: 'More', colour: changeColour(1, dark) },
  ];
  const actions = (
    <Group gap={10} wrap="nowrap">
      {Boolean(query.data?.base?.profiles) && <Legend series={legend} />}
      {focus !== undefined && <Button onClick={() => ask({ focus: undefined })}>Zoom out</Button>}
      <SearchBox
        label="Find a function"
        value={find}
        onChange={(text) => {
          setPicked(undefined);
          setFind(text);
        }}
      />
    </Group>
  );
  return (
    <>
      <TimelinePanel
        chosen={chosen}
        height={84}
        keep={{
          type: 'timeseries',
          title: `${chosen.type} profile of ${chosen.service}`,
          question: { source: 'profiles', ...chosen },
        }}
      />
      <Panel
        title="Flame graph"
        actions={actions}
        query={query}
        height={380}
        empty={({ nodes, profiles }) =>
          nodes.length === 0 &&
          (profiles === 0 ? NO_PROFILES : <Message title="Nothing was sampled">Every value is zero.</Message>)
        }
      >
        {(answer) => (
          <FlameGraph
            answer={answer}
            focus={focus}
            onFocus={(focus) => ask({ focus })}
            find={picked ?? find}
          />
        )}
      </Panel>
      <FunctionsPanel question={question} order={order} search={settled} picked={picked} onPick={setPicked} />
    </>
  );
}
