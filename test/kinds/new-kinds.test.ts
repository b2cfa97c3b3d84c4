import { beforeEach, expect, test } from 'vitest';
import { reviewDraft } from '../../src/authoring/review/review-draft.ts';
import { signedIn } from '../access/visitor.ts';
import { connect, serveWorkspace } from '../support/serve.ts';
import { addKinds, OFFICE } from './new-kinds.ts';

beforeEach(addKinds);

test('a kind that says nothing is a write to the open world, and a local one is neither', async () => {
  const { url, key } = await serveWorkspace({ 'servers/office.yaml': OFFICE });
  const client = await connect(`${url}/s/office/mcp`, { key });
  const { tools } = await client.listTools();
  expect(Object.fromEntries(tools.map(({ name, annotations }) => [name, annotations]))).toEqual({
    send: { readOnlyHint: false, idempotentHint: false, openWorldHint: true },
    greet: { readOnlyHint: true, openWorldHint: false },
  });
  expect((await client.callTool({ name: 'greet' })).content).toEqual([{ type: 'text', text: 'IT IS 42' }]);
});

test('a kind that says nothing needs an admin, wherever it stands', async () => {
  const editor = await signedIn(await serveWorkspace({}), 'ed@example.com', { role: 'editor' });
  const save = async (source) => (await editor.send('PUT', '/api/servers/office', source)).body.error?.message;
  const fax = "{ fax: { to: '555' } }";
  for (const source of [
    `tools: { a: { steps: [${fax}] } }`,
    `tools: { a: { steps: [{ given: { called: x, steps: [${fax}] } }] } }`,
    `prompts: { a: { result: hi, arguments: { b: { complete: { steps: [${fax}] } } } } }`,
  ])
    expect(await save(source)).toContain('Only an admin can add or change "a", because it has a "fax" step');
  expect(await save('tools: { a: { steps: [{ shout: { text: hi } }] } }')).toBeUndefined();
});

test("check gives a kind's own warning at its setting, and keeps a block's names inside it", async () => {
  const { runtime } = await serveWorkspace({});
  const problemsOf = async (source) => (await reviewDraft(runtime, 'office', source)).problems;
  expect(await problemsOf(OFFICE)).toContainEqual(
    expect.objectContaining({ severity: 'warning', message: 'That is loud.', line: 12 }),
  );
  expect(await problemsOf(`${OFFICE}    result: \${{ steps.loud }}\n`)).toContainEqual(
    expect.objectContaining({ severity: 'error', message: 'No step with the id "loud" comes before this.' }),
  );
});
