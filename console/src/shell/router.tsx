import type { ComponentType } from 'react';
import { createBrowserRouter } from 'react-router';
import { Loading } from '../ui/states.tsx';
import { Shell } from './shell.tsx';

const view = (path: string, load: () => Promise<{ default: ComponentType }>) => ({
  path,
  lazy: async () => ({ Component: (await load()).default }),
});

export const router = createBrowserRouter([
  {
    Component: Shell,
    HydrateFallback: Loading,
    children: [view('/servers/:id', () => import('../editor/editor-page.tsx'))],
  },
]);
