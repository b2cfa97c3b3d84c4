import { expect, test } from 'vitest';
import { hosting } from './echo-service.ts';
import { callsThenEchoes, openWithModel } from './shop.ts';

const text = (words) => [{ type: 'text', text: words }];
const rows = Array.from({ length: 200 }, (_, n) => ({ n }));

/** What the model reads when a hosted tool gives this result. */
async function readByModel(reply) {
  const script = callsThenEchoes(['up__give', { reply }]);
  const { send } = await openWithModel('', script, hosting({ give: {} }), 'limits: { result: 500B }');
  return (await send('Read')).text;
}

test.each([
  ['an embedded resource', { content: [{ type: 'resource', resource: { uri: 'file:///a', text: 'a'.repeat(900) } }] }],
  ['data beside a summary', { content: text('Found 200'), structuredContent: { rows } }],
  ['data with no text', { content: [], structuredContent: { rows } }],
])('the model is told when %s is shortened', async (_form, reply) => {
  const read = await readByModel(reply);
  expect(read).toContain('Shortened');
  expect(read.length).toBeLessThan(1000);
});

test.each([
  ['Found 2', { names: ['Ann', 'Bob'] }, 'Found 2\n{"names":["Ann","Bob"]}'],
  ['{"n":1}', { n: 1 }, '{"n":1}'],
  ['5', { result: 5 }, '5'],
])('the model gets the data beside %j only if that text lacks it', async (words, structuredContent, read) => {
  expect(await readByModel({ content: text(words), structuredContent })).toBe(read);
});
