import { Navigate, Outlet, useLocation, useMatch, useMatches } from 'react-router';
import { hasRole } from '../../../src/access/identity.ts';
import { SignInPage } from '../session/sign-in-page.tsx';
import { type User, useWatchedSession } from '../session/use-session.ts';
import { Loaded, Notice } from '../ui/states.tsx';
import { useMessages } from './messages.ts';
import { NotFound } from './not-found.tsx';
import { homeOf, SECTIONS, type Section } from './sections.ts';
import { Sidebar } from './sidebar.tsx';

function SignedIn({ user, isUnreachable }: { user: User; isUnreachable: boolean }) {
  const t = useMessages();
  const { pathname } = useLocation();
  const current = useMatches().at(-1)?.handle as Section | undefined;
  const isEditor = useMatch('/servers/:id') !== null;
  const sections = SECTIONS.filter((section) => hasRole(user, section.role));
  const isAllowed = !current || sections.includes(current);
  if (!isAllowed && pathname === '/' && sections[0]) return <Navigate replace to={homeOf(sections[0])} />;
  return (
    <div className="flex h-dvh w-full">
      <a
        href="#content"
        className="fixed top-2 left-2 z-50 -translate-y-20 rounded-md bg-raised px-3 py-2 shadow-float focus:translate-y-0"
      >
        {t.skip}
      </a>
      <Sidebar user={user} sections={sections} current={current} compact={isEditor} />
      <main
        id="content"
        className="my-2 mr-2 flex min-w-0 flex-1 flex-col overflow-hidden rounded-xl border bg-surface shadow-card"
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
