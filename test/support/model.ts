import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { writeJson } from '../../src/base/exact-json.ts';
import { listenForTest } from './loopback.ts';
import { DIALECTS } from './model-dialects.ts';

export const MODEL_KEY = 'sk-mock-0123456789abcdef';

export interface MockReply {
  reasoning?: string;
  text?: string;
  /** Each is a name with its arguments. Text is sent as it is, so it can be broken JSON. */
  calls?: [name: string, args?: unknown][];
  /** The `finish_reason`. */
  finish?: string;
  /** Refuses with this status, and `text` as the message. */
  status?: number;
  headers?: Record<string, string>;
  /** In place of its last event, the stream sends keep-alive comments for ever, ends, or is reset. */
  ending?: 'hang' | 'early' | 'reset';
  /** The events to send, in place of those made from the fields above. */
  events?: unknown[];
}

export interface MockRequest {
  body: Record<string, unknown>;
  /** The body as it came, in which no number is rounded. */
  written: string;
  tools: { name: string; schema: Record<string, unknown> }[];
  messages: { role: string; text: string; reasoning?: string; calls?: { id: string; name: string }[] }[];
  closed: boolean;
}

type Script = MockReply[] | ((request: MockRequest) => MockReply | Promise<MockReply>);

/**
 * DeepSeek's, Gemini's, OpenAI's and Anthropic's APIs on one local port, for use inside a test. A request that breaks the API's
 * rules is refused; any other gets the script's next reply. `env` points a workspace at it.
 */
export async function startModel(script: Script) {
  const requests: MockRequest[] = [];
  const given = new Map<string, string | undefined>();
  const identify = ({ text, calls }) => calls?.[0]?.id ?? text;
  let callsMade = 0;

  const server = createServer(async (incoming, response) => {
    const dialect = DIALECTS[incoming.url ?? ''];
    const errorOf =
      dialect?.error ?? ((message) => ({ type: 'error', error: { message, type: 'invalid_request_error' } }));
    const refuse = (status, message, headers = {}) =>
      response
        .writeHead(status, { 'content-type': 'application/json', ...headers })
        .end(JSON.stringify(errorOf(message, status)));
    if (!dialect) return refuse(404, 'Not Found');
    const written = await readText(incoming);
    const body = JSON.parse(written);
    const key = dialect.keyOf(incoming.headers);
    const keyless = key === undefined && body.model === 'local';
    if (key !== MODEL_KEY && !keyless) return refuse(401, `Authentication Fails, Your api key: ${key} is invalid`);
    const request = { body, written, ...dialect.read(body), closed: false };
    const fault = dialect.fault(request, (message) => given.get(identify(message)));
    if (fault) return refuse(400, fault);
    requests.push(request);
    response.once('close', () => Object.assign(request, { closed: true }));

    const scripted = Array.isArray(script) ? script[requests.length - 1] : await script(request);
    if (!scripted) return refuse(400, 'The script has no more replies');
    if (scripted.status) return refuse(scripted.status, scripted.text ?? 'Refused', scripted.headers);
    const calls = (scripted.calls ?? []).map(([name, args = {}]) => ({
      id: `call_${++callsMade}`,
      name,
      written: typeof args === 'string' ? args : JSON.stringify(args),
    }));
    const reply = { ...scripted, text: scripted.text, calls };
    // Two replies of the same text cannot be told apart, so either one's reasoning will do.
    given.set(identify(reply), given.has(identify(reply)) ? undefined : reply.reasoning);
    if (!body.stream) {
      return response
        .writeHead(200, { 'content-type': 'application/json' })
        .end(`\n\n${writeJson(dialect.whole(reply, request))}`);
    }
    const keepAlive = () => response.write(': keep-alive\n\n');
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    keepAlive();
    const events = reply.events ?? [...dialect.events(reply, request)];
    for (const event of reply.ending ? events.slice(0, -1) : events) response.write(`data: ${writeJson(event)}\n\n`);
    if (reply.ending === 'reset') return response.write('\n', () => response.destroy());
    if (reply.ending !== 'hang') return response.end(reply.ending ? undefined : dialect.end);
    const timer = setInterval(keepAlive, 20);
    response.once('close', () => clearInterval(timer));
  });
  const url = await listenForTest(server);
  return { url, requests, env: { DEEPSEEK_API_KEY: MODEL_KEY, DEEPSEEK_BASE_URL: url } };
}

/** The results of the calls that the model has just made. */
export function latestResults({ messages }: MockRequest): string[] {
  return messages.slice(messages.findLastIndex(({ role }) => role !== 'tool') + 1).map(({ text }) => text);
}
