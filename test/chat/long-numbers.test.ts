import { text as readText } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { startModel } from '../support/model.ts';
import { startUpstream } from '../support/upstream.ts';
import { openTool } from '../support/workspace.ts';
import { callsThenEchoes, openWithModel } from './shop.ts';

const ARGUMENTS = '{"id":9007199254740993,"more":[0.12345678901234567890123,"9007199254740995"]}';
const ITEMS = `
connections: { till: { http: "\${{ env.TILL_URL }}" } }
tools:
  remove:
    input: { type: object, properties: { id: { type: integer }, more: { type: array } } }
    steps:
      - http: { connection: till, method: DELETE, path: "/items/\${{ args.id }}" }`;

test.each([
  'provider: deepseek',
  'provider: openai',
  'provider: anthropic',
  'provider: anthropic, stream: false',
  'provider: openai-compatible, name: local, stream: false',
])(
  'long numbers reach the tool after an approval, and go back to the model as it wrote them (%s)',
  async (settings) => {
    const script = callsThenEchoes(['items__remove', ARGUMENTS]);
    const { send, model, orders } = await openWithModel(settings, script, { 'servers/items.yaml': ITEMS });
    const { conversation, pending } = await send('Remove it');
    expect(JSON.stringify(pending[0].args)).toContain('9007199254740993');
    await send({ conversation, approve: [pending[0].id] });
    expect(orders).toEqual(['9007199254740993']);
    expect(model.requests[1].written.replaceAll('\\"', '"')).toContain(ARGUMENTS);
  },
);

test("long numbers in an llm step's data are written on as numbers", async () => {
  const model = await startModel([{ text: ARGUMENTS }]);
  const bodies = [];
  const api = await startUpstream(async (request) => bodies.push(await readText(request)));
  const steps = `steps:
  - id: read
    llm: { prompt: Hi, output: { type: object, properties: { id: { type: integer } } } }
  - http: { connection: api, method: POST, path: /, json: "\${{ steps.read.data }}" }`;
  await (await openTool(steps, { env: model.env, top: `connections: { api: { http: "${api.url}" } }` }))();
  expect(bodies).toEqual([ARGUMENTS]);
});
