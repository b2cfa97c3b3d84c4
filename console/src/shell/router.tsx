import { useEffect, useRef } from 'react';
import { createBrowserRouter, useRouteError } from 'react-router';
import { UnreachableError } from '../api/client.ts';
import { useIsUnreachable } from '../session/use-session.ts';
import { ErrorState, Loading } from '../ui/states.tsx';
import { NotFound } from './not-found.tsx';
import { SECTIONS } from './sections.ts';
import { Shell } from './shell.tsx';

/** Reloading also mends the usual cause: Patchbay was upgraded, and this page asked for a script of the old version. */
function ViewError() {
  const error = useRouteError();
  const isUnreachable = useIsUnreachable();
  const wasUnreachable = useRef(false);
  // A script that could not be fetched while Patchbay was away is not asked for again without a reload.
  useEffect(() => {
    if (wasUnreachable.current && !isUnreachable) location.reload();
    wasUnreachable.current = isUnreachable;
  }, [isUnreachable]);
  if (isUnreachable) return <ErrorState error={new UnreachableError()} />;
  return (
    <ErrorState error={error instanceof Error ? error : new Error(String(error))} onRetry={() => location.reload()} />
  );
}

const views = SECTIONS.flatMap((section) =>
  Object.entries(section.views).map(([path, load]) => ({
    path,
    handle: section,
    lazy: async () => ({ Component: (await load()).default }),
  })),
);

export const createRouter = () =>
  createBrowserRouter([
    {
      path: '/consent/:uid',
      ErrorBoundary: ViewError,
      HydrateFallback: Loading,
      lazy: async () => ({ Component: (await import('../access/consent-page.tsx')).default }),
    },
    {
      path: '/connect/:link',
      ErrorBoundary: ViewError,
      HydrateFallback: Loading,
      lazy: async () => ({ Component: (await import('../credentials/connect-page.tsx')).default }),
    },
    {
      Component: Shell,
      children: [
        {
          ErrorBoundary: ViewError,
          HydrateFallback: Loading,
          children: [...views, { path: '*', Component: NotFound }],
        },
      ],
    },
  ]);
