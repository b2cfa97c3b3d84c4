import './theme/tokens.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { Tooltip } from 'radix-ui';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { RouterProvider } from 'react-router/dom';
import { queryClient, recheckSession } from './api/hooks.ts';
import { watchOwner } from './session/page-owner.ts';
import { redeemSignInLink } from './session/sign-in-link.ts';
import { createRouter } from './shell/router.tsx';
import { Toasts } from './shell/toasts.tsx';
import { guardDoubleClicks } from './ui/double-clicks.ts';

await redeemSignInLink();
// A link pasted into a tab that is already here changes only the fragment, which loads nothing by itself.
addEventListener('hashchange', () => location.hash.startsWith('#sign-in=') && location.reload());
const router = createRouter();
const root = createRoot(document.getElementById('root') as HTMLElement);
watchOwner({ recheck: recheckSession, clear: () => root.unmount() });
guardDoubleClicks();

root.render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <Tooltip.Provider delayDuration={400} disableHoverableContent>
        <RouterProvider router={router} />
        <Toasts />
      </Tooltip.Provider>
    </QueryClientProvider>
  </StrictMode>,
);
