import { editorRoutes } from './editor/routes.ts';

/** Every route of the API. Nothing under /api is registered any other way, so each has a role. */
export const routes = [...editorRoutes];
