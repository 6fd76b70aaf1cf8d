import { Link } from '@tanstack/react-router';
import { StatementsPanel } from './statements-panel.tsx';

export function ServiceStatements({ service }: { service: string }) {
  const more = (
    <Link to="/databases" search={{ service }} className="link corner-link">
      Databases and repeats
    </Link>
  );
  return <StatementsPanel match={{ service }} actions={more} />;
}
