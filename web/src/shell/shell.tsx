import { Link, Outlet, useLocation } from '@tanstack/react-router';
import { needsToken } from '../api/client.ts';
import { useStatus } from '../api/queries.ts';
import { useSession } from '../api/use-state-api.ts';
import { CommandPalette } from './command-palette.tsx';
import { EnvironmentPicker } from './environment-picker.tsx';
import { HealthNotice } from './health-notice.tsx';
import logo from './logo.svg';
import { NAV } from './nav.ts';
import { SavedViews } from './saved-views.tsx';
import classes from './shell.module.css';
import { SignIn } from './sign-in.tsx';
import { TimePicker } from './time-picker.tsx';

export function Shell() {
  const status = useStatus();
  // Asked from the start, so that the buttons which depend on it come with their panels.
  useSession();
  if (needsToken(status.error)) return <SignIn />;
  return (
    <div className={classes.shell}>
      <SideBar />
      <header className={classes.top}>
        <CommandPalette />
        <SavedViews />
        <EnvironmentPicker />
        <TimePicker />
      </header>
      <main className={classes.main}>
        {status.data && <HealthNotice status={status.data} />}
        <Outlet />
      </main>
    </div>
  );
}

function SideBar() {
  const path = useLocation({ select: (location) => location.pathname });
  const links = (atFoot: boolean) =>
    NAV.filter(({ foot = false }) => foot === atFoot).map(({ label, to, icon: Icon, alsoAt }) => (
      <Link
        key={label}
        to={to}
        className={classes.navLink}
        data-current={path === to || alsoAt?.includes(path)}
        aria-label={label}
        title={label}
      >
        <Icon />
        <span>{label}</span>
      </Link>
    ));
  return (
    <nav className={classes.nav} aria-label="Pages">
      <Link to="/" className={classes.brand} aria-label="Truespan">
        <img src={logo} alt="" width={21} height={21} />
        <span>Truespan</span>
      </Link>
      {links(false)}
      <div className={classes.foot}>{links(true)}</div>
    </nav>
  );
}
