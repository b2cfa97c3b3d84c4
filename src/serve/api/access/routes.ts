import { accountRoutes } from './account-routes.ts';
import { consentRoutes } from './consent-routes.ts';
import { oidcRoutes } from './oidc-routes.ts';
import { profileRoutes } from './profile-routes.ts';

export const accessRoutes = [...accountRoutes, ...profileRoutes, ...oidcRoutes, ...consentRoutes];
