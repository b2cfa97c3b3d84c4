import { existsSync } from 'node:fs';
import { join } from 'node:path';
import staticFiles from '@fastify/static';
import type { FastifyInstance } from 'fastify';
import { PatchbayError } from '../../base/errors.ts';
import { packageFile } from '../../base/paths.ts';

const ROOT = packageFile('dist/console');
const NEVER_A_VIEW = /^\/(api|s|assets|\.well-known)(\/|$)/;

/** Serves the built console. Each view has its own address, so a browser gets the one page at any of them. */
export async function serveConsole(app: FastifyInstance): Promise<void> {
  await app.register(staticFiles, {
    root: join(ROOT, 'assets'),
    prefix: '/assets/',
    preCompressed: true,
    immutable: true,
    maxAge: '1y',
    suppressWarning: true,
  });

  app.setNotFoundHandler((request, reply) => {
    const [path = ''] = request.url.split('?');
    const isRead = request.method === 'GET' || request.method === 'HEAD';
    const isView = path === '/' || (request.headers.accept?.includes('text/html') && !NEVER_A_VIEW.test(path));
    if (!isRead || !isView) {
      throw new PatchbayError(
        'not_found',
        `There is nothing at ${request.method} ${path}. A server's MCP address is /s/<id>/mcp.`,
      );
    }
    if (!existsSync(join(ROOT, 'index.html')))
      throw new PatchbayError('not_found', 'The console is not built. Run "npm run build".');
    return reply.header('cache-control', 'no-cache').sendFile('index.html', ROOT, { cacheControl: false });
  });
}
