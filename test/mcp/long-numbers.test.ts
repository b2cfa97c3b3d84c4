import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { expect, test } from 'vitest';
import { upstream } from '../http/upstream.ts';
import { connect, serveWorkspace } from '../support/serve.ts';

const LONG = '9007199254740993';

test.each(['modern', 'old'])('a %s client puts back the free-form JSON of an API as it was', async (era) => {
  const metadata = `{"owner":${LONG},"code":"${LONG}","rates":[0.12345678901234567890123],"odd":{"$number":"${LONG}"}}`;
  const item = `{"id":${LONG},"metadata":${metadata}}`;
  const api = await upstream((_, response) => response.setHeader('content-type', 'application/json').end(item));
  const source = `connections: { api: { http: "${api.url}" } }
tools:
  get: { steps: [{ http: { connection: api } }] }
  put:
    input: { type: object, properties: { id: { type: integer }, metadata: { type: object } } }
    steps: [{ http: { connection: api, method: PUT, json: "\${{ args }}" } }]
  copy:
    steps:
      - { id: got, call: { tool: shop/get } }
      - http: { connection: api, method: PUT, json: "\${{ steps.got.data }}" }`;
  const { url, key } = await serveWorkspace({ 'servers/shop.yaml': source });
  const client = await connect(`${url}/s/shop/mcp`, { key, era });
  const { structuredContent, content } = await client.callTool({ name: 'get' });
  expect(structuredContent).toMatchObject({ id: LONG, metadata: { owner: { $number: LONG }, code: LONG } });
  expect(JSON.parse(content[0].text)).toEqual(structuredContent);
  await client.callTool({ name: 'put', arguments: structuredContent });
  await client.callTool({ name: 'copy' });
  expect(api.requests.filter(({ method }) => method === 'PUT').map(({ text }) => text)).toEqual([item, item]);
});

test.each(['modern', 'legacy', 'old'])(
  'a %s client is asked a question with a long bound, which holds',
  async (era) => {
    const source = `tools:
  ask:
    steps:
      - id: form
        ask:
          message: Which?
          schema: { type: object, properties: { id: { type: integer, minimum: ${LONG} } }, required: [id] }
    result: Got \${{ steps.form.data.id }}.`;
    const { url, key } = await serveWorkspace({ 'servers/shop.yaml': source });
    const client = await connect(`${url}/s/shop/mcp`, { key, era, capabilities: { elicitation: {} } });
    // The first is the bound as a double has it, and the second is what the client makes of a longer id.
    const answers = [2 ** 53, 1234567890123456800, '9007199254740995'];
    const asked = [];
    client.setRequestHandler(era === 'old' ? ElicitRequestSchema : 'elicitation/create', ({ params }) => {
      asked.push(params);
      return { action: 'accept', content: { id: answers.shift() } };
    });
    const { content } = await client.callTool({ name: 'ask' });
    expect(content[0].text).toBe('Got 9007199254740995.');
    expect(asked[0].requestedSchema.properties.id.minimum).toBe(2 ** 53);
  },
);
