import type { IncomingMessage, ServerResponse } from 'node:http';
import cookie from '@fastify/cookie';
import Fastify, { type FastifyInstance, type FastifyReply, type FastifyRequest } from 'fastify';
import { ANONYMOUS, type Identity } from '../../access/identity.ts';
import { Allowance, REQUEST_BYTES } from '../../base/byte-budget.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { parseJsonBody, readText } from '../http/json-body.ts';
import { onClosed } from '../http/replies.ts';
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

const BODY_TYPES = ['application/json', 'application/yaml', 'application/x-yaml', 'text/yaml', 'text/plain'];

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

/** The body is read here, ahead of Fastify's parsers, so that it counts against its caller's share of memory. */
async function readBody({ limits }: Runtime, request: FastifyRequest, reply: FastifyReply): Promise<void> {
  const { caller } = request.getDecorator<Identity | null>('identity') ?? ANONYMOUS;
  const allowance = Allowance.open(limits, caller.id);
  request.setDecorator('allowance', allowance);
  try {
    allowance.reserve(REQUEST_BYTES);
    const type = request.headers['content-type']?.split(';')[0]?.trim().toLowerCase() ?? '';
    if (request.method === 'GET' || !BODY_TYPES.includes(type)) return;
    const text = await readText(request.raw, limits, allowance);
    if (type !== 'application/json') request.body = text;
    else if (text !== '') request.body = parseJsonBody(text, limits, allowance).value;
  } finally {
    onClosed(reply.raw, () => allowance.release());
  }
}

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
      // The work may outlast a client that leaves.
      const allowance = request.getDecorator<Allowance>('allowance').retain();
      try {
        return await answer(runtime, route, request, reply);
      } finally {
        allowance.release();
      }
    },
  });
}

async function answer(
  runtime: Runtime,
  route: Route,
  request: FastifyRequest,
  reply: FastifyReply,
): Promise<FastifyReply> {
  const gone = new AbortController();
  onClosed(reply.raw, () => reply.raw.writableFinished || gone.abort());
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
  if (isEventSource(result)) {
    await sendEvents(runtime, reply, result);
    return reply;
  }
  if (result === undefined) return reply.code(204).send();
  const json = JSON.stringify(result);
  // Only a read can be refused this late.
  if (request.method === 'GET') request.getDecorator<Allowance>('allowance').reserve(json.length * 2);
  return reply.type('application/json').send(json);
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
    exposeHeadRoutes: false,
    frameworkErrors: refuse,
    routerOptions: { maxParamLength: 1000 },
  });
  app.setErrorHandler(refuse);
  app.decorateRequest('identity', null);
  app.decorateRequest('allowance', null);
  app.addHook('onRequest', async (_request, reply) => void reply.headers(SECURITY_HEADERS));
  app.addHook('preParsing', (request, reply) => readBody(runtime, request, reply));
  app.removeAllContentTypeParsers();
  app.addContentTypeParser(BODY_TYPES, (request, _payload, done) => done(null, request.body));
  await app.register(cookie);
  for (const route of routes as Route[]) register(app, runtime, route);
  serveOAuth(app, runtime);
  await serveConsole(app);
  await app.ready();
  return { handle: (request, response) => app.routing(request, response), close: () => app.close() };
}
