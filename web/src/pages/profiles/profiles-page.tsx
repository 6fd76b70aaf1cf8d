import { Select } from '@mantine/core';
import { Link, useSearch } from '@tanstack/react-router';
import type { ProfilesAnswer } from '../../../../src/profiles/answers.ts';
import { useScopedApi } from '../../api/use-api.ts';
import { Message } from '../../components/message.tsx';
import { Page } from '../../components/page.tsx';
import { Panel } from '../../components/panel.tsx';
import shared from '../../components/question.module.css';
import { serviceLink } from '../../url/links.ts';
import { useAsk } from '../../url/use-ask.ts';
import { BasePicker } from './base-picker.tsx';
import { MergedProfile } from './merged-profile.tsx';

export function ProfilesPage() {
  const search = useSearch({ from: '/profiles' });
  const ask = useAsk();
  const query = useScopedApi<ProfilesAnswer>('/api/profiles');
  const all = query.data?.series ?? [];
  const service = search.service ?? all[0]?.service;
  const ofService = all.filter((each) => each.service === service);
  const type = search.type ?? (ofService.find((each) => each.type === 'cpu') ?? ofService[0])?.type;
  const ofType = ofService.filter((each) => each.type === type);

  function choice(name: 'service' | 'type' | 'measure', label: string, rows: typeof all, value?: string) {
    const narrower = { service: ['type', 'measure', 'focus'], type: ['measure', 'focus'], measure: [] }[name];
    const cleared = Object.fromEntries(narrower.map((key) => [key, undefined]));
    return (
      <Select
        w={name === 'type' ? 110 : 156}
        label={label}
        searchable={name === 'service'}
        limit={100}
        allowDeselect={false}
        data={[...new Set([...rows.map((row) => row[name]), ...(value === undefined ? [] : [value])])]}
        value={value ?? null}
        onChange={(chosen) => ask({ service, type, ...cleared, [name]: chosen })}
      />
    );
  }

  const toService = service !== undefined && (
    <Link {...serviceLink({ service })} className="link">
      Go to the service
    </Link>
  );
  return (
    <Page title="Profiles" actions={toService}>
      <div className={shared.question}>
        {choice('service', 'Service', all, service)}
        {choice('type', 'Type', ofService, type)}
        {choice('measure', 'Measure', ofType, search.measure ?? ofType[0]?.measure)}
        <BasePicker />
      </div>
      {service !== undefined && type !== undefined ? (
        <MergedProfile key={`${service} ${type}`} service={service} type={type} measure={search.measure} />
      ) : (
        <Panel title="Profiles" hideTitle query={query}>
          {() => (
            <Message title={`No profiles${service === undefined ? '' : ` of ${service}`} in this window`}>
              To send a pprof file:{' '}
              <code className="mono">
                curl --data-binary @cpu.pb.gz '{location.origin}/v1/pprof?service=NAME'
              </code>
            </Message>
          )}
        </Panel>
      )}
    </Page>
  );
}
