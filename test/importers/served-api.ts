import { expect } from 'vitest';
import { parse } from 'yaml';
import { importOpenApi } from '../../src/authoring/importers/openapi/import-openapi.ts';
import { upstream } from '../http/upstream.ts';
import { openWorkspace } from '../support/workspace.ts';

export const STRING = { type: 'string' };
export const INTEGER = { type: 'integer' };
export const LIST = { type: 'array', items: STRING };
export const object = (properties, more) => ({ type: 'object', properties, ...more });
export const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
export const document = (paths, more) => ({
  openapi: '3.0.3',
  info: { title: 'Shop' },
  servers: [{ url: 'https://shop.test/v1' }],
  paths,
  ...more,
});
export const post = (type, schema, more) => ({
  '/a': { post: { operationId: 'op', requestBody: { required: true, content: { [type]: { schema, ...more } } } } },
});

export async function imported(source, options) {
  const text = typeof source === 'string' ? source : JSON.stringify(source);
  const result = await importOpenApi({ id: 'shop', text, ...options });
  return { ...result, file: parse(result.servers[0].source) };
}

/** Imports, loads and calls for real. `send` gives the request that arrived, and `refusal` the reason that none did. */
export async function serve(source, { env, answer } = {}) {
  const api = await upstream(answer);
  const result = await imported(source, { baseUrl: api.url });
  const { call, problems } = await openWorkspace(
    { 'servers/shop.yaml': result.servers[0].source },
    { env: { ...result.secrets, ...env } },
  );
  expect(problems()).toEqual([]);
  const send = async (args, tool = 'op') => {
    const { record, text } = await call(`shop/${tool}`, args);
    expect(record.status, text).toBe('ok');
    return api.requests.at(-1);
  };
  const refusal = async (args, tool = 'op') => {
    const before = api.requests.length;
    const { record, text } = await call(`shop/${tool}`, args);
    expect([record.error?.code, api.requests.length], text).toEqual(['invalid_arguments', before]);
    return text;
  };
  return { ...result, input: result.file.tools.op?.input, send, refusal, call };
}
