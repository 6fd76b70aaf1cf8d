import { Modal, Select, Stack, TextInput } from '@mantine/core';
import { Link } from '@tanstack/react-router';
import { useState } from 'react';
import type { Dashboard } from '../../../../src/dashboards/answers.ts';
import type { PanelDefinition } from '../../../../src/dashboards/definition.ts';
import { MAX_TITLE } from '../../../../src/dashboards/layout.ts';
import { ActionForm } from '../../components/action-form.tsx';
import { changeDashboard, createDashboard, dashboardLink, dashboardPath, useDashboards } from './store.ts';

const NEW = { value: 'new', label: 'A new dashboard' };

export function AddDialog({ panel, onClose }: { panel: PanelDefinition; onClose(): void }) {
  const { data, error } = useDashboards();
  const saved = data?.dashboards.filter(({ origin }) => origin === 'saved') ?? [];
  const [target, setTarget] = useState(NEW.value);
  const [added, setAdded] = useState<Dashboard>();

  async function add({ title = '', name = '' }: Record<string, string>): Promise<void> {
    const titled = { ...panel, title };
    setAdded(
      await (target === NEW.value
        ? createDashboard({ name, panels: [titled] })
        : changeDashboard('POST', `${dashboardPath(target)}/panels`, titled)),
    );
  }

  return (
    <Modal opened onClose={onClose} title="Add to dashboard">
      {added ? (
        <p role="status">
          Added to{' '}
          <Link {...dashboardLink(added.id)} className="link">
            {added.definition.name}
          </Link>
          .
        </p>
      ) : (
        <ActionForm action="Add" stacked submit={add}>
          <Stack gap={10} w="100%">
            <TextInput
              name="title"
              label="Title"
              defaultValue={panel.title.slice(0, MAX_TITLE)}
              maxLength={MAX_TITLE}
              required
              data-autofocus
            />
            <Select
              label="Dashboard"
              searchable
              allowDeselect={false}
              error={error?.message}
              data={[NEW, ...saved.map(({ id, name }) => ({ value: id, label: name }))]}
              value={target}
              onChange={(value) => value && setTarget(value)}
            />
            {target === NEW.value && <TextInput name="name" label="Its name" required maxLength={120} />}
          </Stack>
        </ActionForm>
      )}
    </Modal>
  );
}
