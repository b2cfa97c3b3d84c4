import { triggerRoutes } from '../triggers/routes.ts';
import { accessRoutes } from './access/routes.ts';
import { approvalRoutes } from './approvals/routes.ts';
import { chatRoutes } from './chat/routes.ts';
import { editorRoutes } from './editor/routes.ts';
import { keyRoutes } from './key-routes.ts';
import { personalRoutes } from './personal/routes.ts';
import { runRoutes } from './runs/routes.ts';
import { addressRoutes } from './servers/address-routes.ts';
import { documentRoutes } from './servers/document-routes.ts';
import { importRoutes } from './servers/import-routes.ts';
import { serverRoutes } from './servers/routes.ts';
import { serviceRoutes } from './services/routes.ts';
import { sessionRoutes } from './session-routes.ts';
import { toolingRoutes } from './tooling/routes.ts';

/** Every route of the API. Nothing under /api is registered any other way, so each has a role. */
export const routes = [
  ...sessionRoutes,
  ...serverRoutes,
  ...addressRoutes,
  ...serviceRoutes,
  ...importRoutes,
  ...documentRoutes,
  ...runRoutes,
  ...approvalRoutes,
  ...triggerRoutes,
  ...toolingRoutes,
  ...keyRoutes,
  ...accessRoutes,
  ...personalRoutes,
  ...editorRoutes,
  ...chatRoutes,
];
