import { Button } from '@mantine/core';
import { useInViewport } from '@mantine/hooks';
import { type ReactNode, Suspense, useState } from 'react';

const ROOM = { height: 320, flex: 'none' };

/** Loads its children, and so asks their questions, only once they are scrolled to. The button is for screen readers. */
export function BelowTheFold({ label, children }: { label: string; children: ReactNode }) {
  const { ref, inViewport } = useInViewport<HTMLDivElement>();
  const [shown, setShown] = useState(false);
  if (inViewport && !shown) setShown(true);
  if (shown) return <Suspense fallback={<div style={ROOM} aria-busy />}>{children}</Suspense>;
  return (
    <div ref={ref} style={ROOM}>
      <Button onClick={() => setShown(true)}>{label}</Button>
    </div>
  );
}
