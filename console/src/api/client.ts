import { createParser } from 'eventsource-parser';
import type { ErrorData } from '../../../src/base/errors.ts';
import type { ApiEvent, ApiInput, ApiKey, ApiResult } from './types.ts';

/** A refusal from the API, with its stable `code`. */
export class ApiError extends Error {
  readonly code: ErrorData['code'];
  readonly details: ErrorData['details'];
  readonly status: number;

  constructor(error: ErrorData, status: number) {
    super(error.message);
    this.code = error.code;
    this.details = error.details;
    this.status = status;
  }
}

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
  const { body } = input;
  if (body !== undefined) headers.set('content-type', `application/${typeof body === 'string' ? 'yaml' : 'json'}`);
  const response = await fetch(url, {
    method,
    headers,
    signal,
    body: typeof body === 'string' ? body : JSON.stringify(body),
  });
  if (response.ok) return response;
  // A proxy in between answers with a page of its own.
  const refusal: { error?: ErrorData } = await response.json().catch(() => ({}));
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
  return (response.status === 204 ? null : await response.json()) as ApiResult<Key>;
}

/** Calls a route that answers with an event stream, and yields its events. */
export async function* apiEvents<Key extends ApiKey>(
  key: Key,
  input: ApiInput<Key>,
  signal?: AbortSignal,
): AsyncGenerator<ApiEvent<Key>> {
  const response = await send(key, input as AnyInput, 'text/event-stream', signal);
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  const arrived: { event?: string; data: string }[] = [];
  const parser = createParser({ onEvent: (event) => arrived.push(event) });
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    parser.feed(chunk.value);
    for (const { event, data } of arrived.splice(0)) {
      if (event === 'error') throw new ApiError(JSON.parse(data).error, response.status);
      yield JSON.parse(data);
    }
  }
}
