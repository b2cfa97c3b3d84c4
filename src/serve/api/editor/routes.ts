import { draftRoutes } from './draft-routes.ts';
import { fileRoutes } from './file-routes.ts';
import { formRoutes } from './form-routes.ts';

export const editorRoutes = [...formRoutes, ...fileRoutes, ...draftRoutes];
