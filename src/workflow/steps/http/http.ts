import { toPatchbayError } from '../../../base/errors.ts';
import { lazilyParsed } from '../../../base/json-text.ts';
import { afterAcceptedWrite, unexpectedStatus } from '../../connections/http/failures.ts';
import type { HttpReply, SendOptions } from '../../connections/http/http-client.ts';
import { readBody } from '../../connections/http/reply-body.ts';
import { Transport } from '../../connections/http/transport.ts';
import { defineStep } from '../../engine/step-kind.ts';
import { display } from './display.ts';
import { needsAdmin } from './editor-limits.ts';
import { explainedValue, plainValue } from './explain.ts';
import { assertNoGraphqlErrors, graphqlData, mutates } from './graphql.ts';
import { compileMorePages } from './next-page.ts';
import { compilePaging, type FetchPage, type HttpOutput } from './paging.ts';
import { compileRequest, type RequestInput } from './request-input.ts';
import { type Settings, settings } from './settings.ts';
import { labelOf, wireRequest } from './wire-request.ts';

/** Serves every step that has a `url` and no connection. Its idle sockets close by themselves. */
const withoutConnection = new Transport();

export const httpStep = defineStep<Settings, RequestInput, HttpOutput>({
  name: 'http',
  summary: 'Sends an HTTP request and reads the reply.',
  output:
    '`status`, `headers` and `body`; `items` when paged; `more` under `explain`. A binary body is `{ base64, mediaType }`.',
  example: [
    'id: now',
    'http:',
    '  connection: weather',
    '  path: /current',
    '  query:',
    '    city: ${{ args.city }}',
  ].join('\n'),
  settings,
  display,
  needsAdmin,
  credentials: { cookies: 'headers', styles: 'none', bodyFields: 'none' },
  textMaps: ['headers', 'query', 'cookies', 'form', 'multipart', 'pathParams'],
  movable: { maps: ['headers', 'query'], address: 'url', connectionKey: 'http' },
  replay: {
    defaults: { status: 200, headers: {}, body: null, items: undefined },
    check({ status }, { expect }) {
      if (!(Number(status) >= 300) || expect !== undefined) return undefined;
      const remedy = 'Write "error:" in place of "reply:", or add the status to the step\'s "expect".';
      return { message: `would fail on the status ${status}.`, remedy };
    },
  },
  compile(step, build) {
    const connection =
      step.connection === undefined ? undefined : build.connection(step.connection, 'http', ['connection']);
    const { method, input, choosesHost } = compileRequest(step, build);
    const isExpected = statusTest(step.expect);
    const privateAddresses = step.allowPrivate ? 'allow' : choosesHost ? 'refuse' : 'stay';

    const fetchPage: FetchPage = async (request, context) => {
      const { cancellation, host, allowance } = context;
      const label = labelOf(request);
      const writes = context.step.action.effect !== 'read';
      const options: SendOptions = {
        cancellation,
        mostBytes: host.limits.reply,
        allowance,
        label,
        writes,
        privateAddresses,
        isExpected,
        step: context,
      };
      const send = async (): Promise<HttpReply> => {
        const client = connection?.get();
        const wire = wireRequest(request, step.styles, client, host.upstreamHeaders?.(context));
        const reply = await (client ?? withoutConnection).send(wire, options);
        if (!isExpected(reply.status)) throw unexpectedStatus(reply, label, client?.lacksCredential);
        return reply;
      };
      const reply = await (connection ? connection.health.observe(send) : send());
      const { status, headers } = reply;
      // An accepted write is a success, whatever its reply claims to be.
      const reading = {
        jsonDepth: host.limits.jsonDepth,
        allowance,
        lenient: writes && !step.reply,
        keepsText: !step.paginate && !step.graphql,
      };
      let body: unknown;
      try {
        body = readBody(reply, step.reply, label, reading);
      } catch (error) {
        throw afterAcceptedWrite(toPatchbayError(error), status, options);
      }
      if (step.graphql) assertNoGraphqlErrors(body, label, writes);
      return { reply, output: { status, headers, body } };
    };
    const fetchPages = step.paginate && compilePaging(step.paginate, build, fetchPage);
    const morePages = step.explain ? compileMorePages(step) : undefined;

    const onlyReads = step.graphql ? !mutates(step.graphql) : method === 'GET' || method === 'HEAD';

    return {
      effect: onlyReads ? 'read' : 'write',
      input,
      async run(request, context) {
        if (fetchPages) return fetchPages(request, context);
        const { reply, output } = await fetchPage(request, context);
        const more = morePages?.(request, reply, lazilyParsed(output, context.allowance));
        return more ? { ...output, more } : output;
      },
      recorded: withoutCookies,
      describeWrite: (request) => ({ what: labelOf({ ...request, connection: undefined }) }),
      value(output) {
        if (step.graphql) return output.items ?? graphqlData(output.body);
        return step.explain ? explainedValue(output, method) : plainValue(output);
      },
    };
  },
});

function statusTest(expect: Settings['expect']): (status: number) => boolean {
  if (expect === undefined) return (status) => status >= 200 && status < 300;
  const pattern = new RegExp(`^(${[expect].flat().join('|').replace(/x/gi, '.')})$`);
  return (status) => pattern.test(String(status));
}

/** An upstream's cookie is a credential, though no setting names it. */
function withoutCookies(output: HttpOutput): HttpOutput {
  if (output.headers?.['set-cookie'] === undefined) return output;
  return { ...output, headers: { ...output.headers, 'set-cookie': '[secret]' } };
}
