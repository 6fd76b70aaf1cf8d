import type { ReactNode } from 'react';
import classes from './badge.module.css';

/** The tones `critical`, `warning` and `accent` have a colour. Any other is grey. */
export function Badge({ tone, children }: { tone?: string; children: ReactNode }) {
  return (
    <span className={classes.badge} data-tone={tone}>
      {children}
    </span>
  );
}
