// PLACEHOLDER
import { route } from '../route.ts';

export const editorRoutes = [route('GET /api/editor/:id', { role: 'viewer', handle: ({ params }) => params })];
