import fc from 'fast-check';
import { expect, test } from 'vitest';
import { host, plain } from '../services/hosting.ts';
import { connect, serveWorkspace } from '../support/serve.ts';
import { openWorkspace } from '../support/workspace.ts';

const FILES = {
  'patchbay.yaml': 'limits: { result: 100B }',
  'servers/big.yaml': 'tools:\n  echo:\n    input: { type: object }\n    result: ${{ args.value }}\n',
};

async function open(era = 'modern') {
  const { url, key, runtime } = await serveWorkspace(FILES);
  const address = `${url}/s/big/mcp`;
  const client = await connect(address, { key, era });
  const echo = async (value) => {
    const result = await client.callTool({ name: 'echo', arguments: { value } });
    return { ...result, text: result.content[0].text, notice: result.content[1]?.text, link: result.content[2]?.uri };
  };
  const readAll = async (uri) => {
    if (!uri) return [];
    const [page, more] = (await client.readResource({ uri })).contents;
    return [page.text, ...(await readAll(more?.uri))];
  };
  return { address, runtime, echo, readAll };
}

const row = (id) => ({ id, name: 'x'.repeat(14) });

test.each(['modern', 'old'])(
  'only a real cut is flagged, at an item, with a link to the rest (%s client)',
  async (era) => {
    const { echo, readAll, runtime, address } = await open(era);
    const three = await echo([1, 2, 3].map(row));
    expect([three.text.length, three.notice]).toEqual([100, undefined]);

    const four = await echo([1, 2, 3, 4].map(row));
    expect(JSON.parse(four.text)).toEqual([1, 2, 3].map(row));
    expect(four.notice).toContain('the first 3 of 4 items');
    expect(four.notice).toContain(four.link);
    expect(await readAll(four.link)).toEqual([JSON.stringify([row(4)])]);
    expect((await runtime.store.runs.list({})).runs.map((run) => run.resultShortened)).toEqual([true, undefined]);

    const other = await connect(address, { key: await runtime.access.keys.create('other') });
    await expect(other.readResource({ uri: four.link })).rejects.toThrow('is not yours');
  },
);

test('one huge cell leaves valid JSON, and can be read whole', async () => {
  const { echo, readAll } = await open();
  const rows = [{ cell: 'y'.repeat(5_000_000) }];
  const { text, structuredContent, link } = await echo({ total: 1, rows });
  expect([JSON.parse(text), structuredContent]).toEqual([
    { total: 1, rows: [] },
    { $shortened: expect.stringContaining(link), total: 1, rows: [] },
  ]);
  expect((await readAll(link)).join('') === JSON.stringify(rows)).toBe(true);
});

test('whatever the value, the part fits, JSON stays valid, and nothing is lost', async () => {
  const { echo, readAll } = await open();
  const text = fc.string({ unit: 'grapheme', maxLength: 150, size: 'max' });
  const values = fc.oneof(
    text,
    fc.array(text, { maxLength: 6 }),
    fc.dictionary(fc.constantFrom('a', 'b', 'c'), fc.oneof(text, fc.array(fc.nat(), { maxLength: 30 }))),
  );
  const check = async (value) => {
    const shown = await echo(value);
    const rest = await readAll(shown.link);
    expect(Buffer.byteLength(shown.text)).toBeLessThanOrEqual(100);
    if (typeof value === 'string') return expect(shown.text + rest.join('')).toBe(value);
    const part = JSON.parse(shown.text);
    if (shown.notice?.includes('are cut')) return expect(JSON.parse(rest.join(''))).toEqual(value);
    const list = Array.isArray(part) ? part : part[/items in "(\w)"/.exec(shown.notice ?? '')?.[1]];
    list?.push(...rest.flatMap((page) => JSON.parse(page)));
    expect(part).toEqual(value);
  };
  await fc.assert(
    fc.asyncProperty(values, async (value) => void (await check(value))),
    { seed: 200, numRuns: 60 },
  );
});

test('there is no link to a record whose sensitive fields are masked', async () => {
  const { call } = await openWorkspace({
    ...FILES,
    'servers/big.yaml': `sensitive: [name]\n${FILES['servers/big.yaml']}`,
  });
  const client = { via: 'library', protocolVersion: '2025-11-25' };
  const { result, text } = await call('big/echo', { value: [1, 2, 3, 4].map(row) }, { fullResult: false, client });
  expect(text).toContain('the first 3 of 4 items. Ask for less.]');
  expect(JSON.stringify(result)).not.toContain('patchbay://');
});

test.each([
  ['an object', { rows: [1, 2, 3, 4].map(row) }],
  ['a list', [1, 2, 3, 4].map(row)],
  ['one long field', { note: 'x'.repeat(500) }],
])('a client that reads only the structured content of %s learns that it is shortened', async (_name, value) => {
  const { structuredContent, link } = await (await open()).echo(value);
  expect(JSON.stringify(structuredContent)).toMatch(/Shortened: the result is over 100 B/);
  expect(JSON.stringify(structuredContent)).toContain(link);
});

test.each(['modern', 'old'])(
  'where the output schema has no room for the notice, only text is given (%s)',
  async (era) => {
    const output = '{ type: object, properties: { rows: { type: array } }, additionalProperties: false }';
    const { url, key } = await serveWorkspace({
      ...FILES,
      'servers/big.yaml': `${FILES['servers/big.yaml']}    output: ${output}\n`,
    });
    const client = await connect(`${url}/s/big/mcp`, { key, era });
    await client.listTools();
    const result = await client.callTool({ name: 'echo', arguments: { value: { rows: [1, 2, 3, 4].map(row) } } });
    expect(result.structuredContent).toBeUndefined();
    expect(JSON.stringify(result.content)).toMatch(/the first 2 of 4 items.*The call itself succeeded/);
  },
);

const LONG = 'line of text\n'.repeat(100);
test.each([
  ['an embedded text', { content: [{ type: 'resource', resource: { uri: 'a://b', text: LONG } }] }],
  [
    'a text file as a blob',
    { content: [{ type: 'resource', resource: { uri: 'a://b', mimeType: 'text/csv', blob: btoa(LONG) } }] },
  ],
  ['many links', { content: Array(50).fill({ type: 'resource_link', uri: 'a://b', name: 'line of text' }) }],
  [
    'structured content beside a short text',
    { content: [{ type: 'text', text: 'Done.' }], structuredContent: { text: LONG } },
  ],
  ['an error', { content: [{ type: 'text', text: LONG }], isError: true }],
])('the limit holds for %s, and the rest can be read', async (_name, result) => {
  const { url, key } = await host(plain(), {
    files: { 'patchbay.yaml': FILES['patchbay.yaml'] },
    open: serveWorkspace,
  });
  const client = await connect(`${url}/s/up/mcp`, { key });
  const shown = await client.callTool({ name: 'raw', arguments: { result } });
  expect(JSON.stringify(shown).length).toBeLessThan(1200);
  const { contents } = await client.readResource({ uri: shown.content.at(-1).uri });
  expect(contents[0].text).toContain('line of text');
});
