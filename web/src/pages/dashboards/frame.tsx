import { ActionIcon } from '@mantine/core';
import { Link, type LinkOptions } from '@tanstack/react-router';
import { ArrowUpRight } from 'lucide-react';
import type { ReactNode } from 'react';

export interface Frame {
  title: string;
  actions?: ReactNode;
}

/** Unless it has other actions, a panel links to its explorer. */
export function linked({ title, actions }: Frame, link: LinkOptions): Frame {
  return { title, actions: actions ?? <ExploreLink title={title} link={link} /> };
}

function ExploreLink({ title, link }: { title: string; link: LinkOptions }) {
  return (
    <ActionIcon
      variant="subtle"
      color="var(--muted)"
      size={26}
      aria-label={`Explore ${title}`}
      title="Explore"
      renderRoot={(props) => <Link {...link} {...props} />}
    >
      <ArrowUpRight />
    </ActionIcon>
  );
}
