import { ActionIcon } from '@mantine/core';
import { Grid2x2Plus } from 'lucide-react';
import { lazy, Suspense, useState } from 'react';
import type { PanelDefinition } from '../../../src/dashboards/definition.ts';
import { useMayEdit } from '../api/use-state-api.ts';

const AddDialog = lazy(() =>
  import('../pages/dashboards/add-dialog.tsx').then(({ AddDialog }) => ({ default: AddDialog })),
);

export function KeepButton({ panel }: { panel: PanelDefinition }) {
  const [open, setOpen] = useState(false);
  if (!useMayEdit()) return null;
  return (
    <>
      <ActionIcon
        variant="subtle"
        color="var(--muted)"
        size={26}
        aria-label="Add to dashboard"
        title="Add to dashboard"
        onClick={() => setOpen(true)}
      >
        <Grid2x2Plus />
      </ActionIcon>
      <Suspense>{open && <AddDialog panel={panel} onClose={() => setOpen(false)} />}</Suspense>
    </>
  );
}
