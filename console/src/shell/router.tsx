import { createBrowserRouter, useRouteError } from 'react-router';
import { ErrorState, Loading } from '../ui/states.tsx';
import { NotFound } from './not-found.tsx';
import { SECTIONS } from './sections.ts';
import { Shell } from './shell.tsx';

/** Reloading also mends the usual cause: Patchbay was upgraded, and this page asked for a script of the old version. */
function ViewError() {
  const error = useRouteError();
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
