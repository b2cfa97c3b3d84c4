import { matchPath, Navigate, Outlet, useLocation, useMatch, useMatches } from 'react-router';
import { hasRole } from '../../../src/access/identity.ts';
import { SignInPage } from '../session/sign-in-page.tsx';
import { type User, useWatchedSession } from '../session/use-session.ts';
import { Loaded, Notice } from '../ui/states.tsx';
import { useMessages } from './messages.ts';
import { NotFound } from './not-found.tsx';
import { SECTIONS, type Section } from './sections.ts';
import { Sidebar } from './sidebar.tsx';

function SignedIn({ user, isUnreachable }: { user: User; isUnreachable: boolean }) {
  const t = useMessages();
  const { pathname } = useLocation();
  const current = useMatches().at(-1)?.handle as Section | undefined;
  const isEditor = useMatch('/servers/:id') !== null;
  const sections = SECTIONS.filter((section) => hasRole(user, section.role));
  const isAllowed =
    !current || sections.includes(current) || current.openViews?.some((view) => matchPath(view, pathname));
  if (!isAllowed && pathname === '/') return <Navigate replace to="/chat" />;
  return (
    <div className="flex h-dvh w-full max-sm:flex-col-reverse">
      <a
        href="#content"
        className="fixed top-2 left-2 z-50 -translate-y-20 rounded-md bg-raised px-3 py-2 shadow-float focus:translate-y-0"
      >
        {t.skip}
      </a>
      <Sidebar user={user} sections={sections} current={current} compact={isEditor} />
      <main
        id="content"
        className="flex min-h-0 min-w-0 flex-1 flex-col overflow-hidden border-b bg-surface sm:my-2 sm:mr-2 sm:rounded-xl sm:border sm:shadow-card"
      >
        {isUnreachable && (
          <Notice tone="warn" className="rounded-none px-5">
            {t.unreachable}
          </Notice>
        )}
        {isAllowed ? <Outlet /> : <NotFound />}
      </main>
    </div>
  );
}

export function Shell() {
  const session = useWatchedSession();
  return (
    <div className="flex min-h-dvh flex-col">
      <Loaded query={session}>
        {({ user }) => (user ? <SignedIn user={user} isUnreachable={session.isError} /> : <SignInPage />)}
      </Loaded>
    </div>
  );
}
