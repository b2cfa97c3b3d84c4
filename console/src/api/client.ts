import { createParser } from 'eventsource-parser';
import type { ErrorData } from '../../../src/base/errors.ts';
import { language } from '../i18n/language.ts';
import { errorText } from '../i18n/server-messages.ts';
import { ownerStamp } from '../session/page-owner.ts';
import { noteAction } from '../ui/double-clicks.ts';
import type { ApiEvent, ApiInput, ApiKey, ApiResult } from './types.ts';

/** A refusal from the API, with its stable `code`. Its `message` is in the language chosen at the time of reading. */
export class ApiError extends Error {
  readonly code: ErrorData['code'];
  readonly details: ErrorData['details'];
  readonly status: number;
  readonly #error: ErrorData;

  constructor(error: ErrorData, status: number) {
    super();
    this.#error = error;
    this.code = error.code;
    this.details = error.details;
    this.status = status;
  }

  override get message(): string {
    return errorText(this.#error);
  }
}

const NO_ANSWER = {
  en: ['Patchbay cannot be reached. Check that it is running.', ' The change may or may not have been made.'],
  zh: ['无法连接 Patchbay，请检查它是否在运行。', '此操作可能已生效，也可能没有。'],
} as const;

/** No answer came from Patchbay, or it broke off. */
export class UnreachableError extends Error {
  readonly #mayHaveActed: boolean;

  constructor(mayHaveActed = false) {
    super();
    this.#mayHaveActed = mayHaveActed;
  }

  override get message(): string {
    const [cause, doubt] = NO_ANSWER[language.get()];
    return this.#mayHaveActed ? cause + doubt : cause;
  }
}

/** Browsers report a failed connection as a `TypeError`, each in words of its own. */
const asUnreachable = (key: string) => (error: unknown) => {
  throw error instanceof TypeError ? new UnreachableError(!key.startsWith('GET ')) : error;
};

const GATEWAY_STATUSES = [502, 503, 504];

/** A `Date` header is to the second, and takes time to arrive. */
const CLOCK_TOLERANCE_MS = 5000;
let clockOffset = 0;

/** The time by Patchbay's clock, which decides when things expire. This device's may be wrong. */
export const serverNow = (): number => Date.now() + (Math.abs(clockOffset) > CLOCK_TOLERANCE_MS ? clockOffset : 0);

interface AnyInput {
  params?: Record<string, string>;
  query?: Record<string, unknown>;
  body?: unknown;
}

async function send(key: string, input: AnyInput, accept: string, signal?: AbortSignal): Promise<Response> {
  const [method, pattern = ''] = key.split(' ');
  const path = pattern.replace(/:(\w+)/g, (_, name: string) => encodeURIComponent(input.params?.[name] ?? ''));
  const url = new URL(path, location.origin);
  for (const [name, value] of Object.entries(input.query ?? {})) {
    if (value !== undefined && value !== '') url.searchParams.set(name, String(value));
  }
  const headers = new Headers({ accept, 'x-patchbay-console': '1' });
  const stamp = ownerStamp();
  if (stamp) headers.set('x-patchbay-user', stamp);
  const { body } = input;
  if (body !== undefined) headers.set('content-type', `application/${typeof body === 'string' ? 'yaml' : 'json'}`);
  const response = await fetch(url, {
    method,
    headers,
    signal,
    body: typeof body === 'string' ? body : JSON.stringify(body),
  }).catch(asUnreachable(key));
  clockOffset = Date.parse(response.headers.get('date') ?? '') - Date.now();
  if (response.ok) return response;
  // A proxy in between answers with a page of its own.
  const refusal: { error?: ErrorData } = await response.json().catch(() => ({}));
  if (!refusal.error && GATEWAY_STATUSES.includes(response.status)) throw new UnreachableError(method !== 'GET');
  const message = `${response.status} ${response.statusText}`;
  throw new ApiError(refusal.error ?? { code: 'upstream_error', message }, response.status);
}

/** Calls a route: `api('GET /api/runs/:id', { params: { id } })`. */
export async function api<Key extends ApiKey>(
  key: Key,
  input: ApiInput<Key>,
  signal?: AbortSignal,
): Promise<ApiResult<Key>> {
  const response = await send(key, input as AnyInput, 'application/json', signal);
  return (response.status === 204 ? null : await response.json().catch(asUnreachable(key))) as ApiResult<Key>;
}

/** Calls a route that answers with an event stream, and yields its events. */
export async function* apiEvents<Key extends ApiKey>(
  key: Key,
  input: ApiInput<Key>,
  signal?: AbortSignal,
): AsyncGenerator<ApiEvent<Key>> {
  noteAction();
  const response = await send(key, input as AnyInput, 'text/event-stream', signal);
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  const arrived: { event?: string; data: string }[] = [];
  const parser = createParser({ onEvent: (event) => arrived.push(event) });
  const read = () => reader?.read().catch(asUnreachable(key));
  for (let chunk = await read(); chunk && !chunk.done; chunk = await read()) {
    parser.feed(chunk.value);
    for (const { event, data } of arrived.splice(0)) {
      if (event === 'error') throw new ApiError(JSON.parse(data).error, response.status);
      yield JSON.parse(data);
    }
  }
}
