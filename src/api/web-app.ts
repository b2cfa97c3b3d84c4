import type { IncomingMessage, ServerResponse } from 'node:http';
import cookie from '@fastify/cookie';
import Fastify, { type FastifyInstance, type FastifyReply, type FastifyRequest } from 'fastify';
import type { Identity } from '../access/identity.ts';
import { parseJsonBody } from '../http/json-body.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { serveOAuth } from './access/oauth-endpoints.ts';
import { admit } from './admit.ts';
import { describeError, parsePart } from './api-error.ts';
import { serveConsole } from './console-files.ts';
import { isEventSource, sendEvents } from './event-stream.ts';
import type { Route } from './route.ts';
import { routes } from './routes.ts';

export interface WebApp {
  handle(request: IncomingMessage, response: ServerResponse): void;
  close(): Promise<void>;
}

/** Nothing loads from another origin, and no text runs as script. The component libraries add styles of their own. */
const SECURITY_HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    'media-src data:',
    "font-src 'self'",
    "connect-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join('; '),
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
};

function register(app: FastifyInstance, runtime: Runtime, route: Route): void {
  const [method = '', url = ''] = route.key.split(' ');
  app.route({
    method,
    url,
    // Before the body is read, so that a stranger cannot make us parse one.
    async onRequest(request, reply) {
      reply.header('cache-control', 'no-store');
      request.setDecorator('identity', await admit(runtime, request, route.role));
    },
    async handler(request, reply) {
      const gone = new AbortController();
      reply.raw.once('close', () => reply.raw.writableFinished || gone.abort());
      const result = await route.handle({
        runtime,
        identity: request.getDecorator<Identity>('identity'),
        params: request.params as Record<string, string>,
        query: parsePart('query', route.query, request.query),
        body: parsePart('body', route.body, request.body),
        signal: gone.signal,
        request,
        reply,
      });
      if (reply.sent) return reply;
      if (!isEventSource(result))
        return result === undefined
          ? reply.code(204).send()
          : reply.type('application/json').send(JSON.stringify(result));
      await sendEvents(runtime, reply, result);
      return reply;
    },
  });
}

/** The console and its API. The HTTP server hands over each request that is not MCP, once Host and Origin are checked. */
export async function createWebApp(runtime: Runtime): Promise<WebApp> {
  function refuse(thrown: unknown, _request: FastifyRequest, reply: FastifyReply): void {
    const { error, json } = describeError(runtime, thrown);
    if (error.status === 401) reply.header('www-authenticate', 'Bearer');
    if (error.retryAfterMs !== undefined) reply.header('retry-after', Math.ceil(error.retryAfterMs / 1000));
    reply.code(error.status).type('application/json').send(json);
  }

  const app = Fastify({
    bodyLimit: runtime.limits.requestBody,
    exposeHeadRoutes: false,
    frameworkErrors: refuse,
    routerOptions: { maxParamLength: 1000 },
  });
  app.setErrorHandler(refuse);
  app.decorateRequest('identity', null);
  app.addHook('onRequest', async (_request, reply) => void reply.headers(SECURITY_HEADERS));
  app.addContentTypeParser(
    ['application/yaml', 'application/x-yaml', 'text/yaml'],
    { parseAs: 'string' },
    (_request, text, done) => done(null, text),
  );
  app.addContentTypeParser('application/json', { parseAs: 'string' }, async (_request: FastifyRequest, text: string) =>
    text === '' ? undefined : parseJsonBody(text, runtime.limits).value,
  );
  await app.register(cookie);
  for (const route of routes as Route[]) register(app, runtime, route);
  serveOAuth(app, runtime);
  await serveConsole(app);
  await app.ready();
  return { handle: (request, response) => app.routing(request, response), close: () => app.close() };
}
