import { readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test, vi } from 'vitest';
import { runsShownTo } from '../../src/access/personal-records.ts';
import { startEmbeddings } from '../support/embeddings.ts';
import { connect, runCli, serveWorkspace } from '../support/serve.ts';
import { makeWorkspace, writeFiles } from '../support/workspace.ts';
import { at, paragraph, pdf, word } from './files.ts';
import { folderWorkspace, openFolder } from './open-folder.ts';

vi.setConfig({ testTimeout: 60_000 });

const member = (...groups) => ({ caller: { id: 'key:1', groups, scopes: [], claims: {} }, role: 'caller' });
const SOON = { timeout: 15_000 };

test('a question finds its passage in any language, whatever the forms of its words', async () => {
  const cases = {
    de: [
      'Der Jahresurlaub ist bei der Leitung zu beantragen, und sie antwortet in einer Woche.',
      'Wo bekomme ich Urlaub?',
    ],
    es: [
      'Las facturas de los proveedores se pagan en un plazo de treinta días.',
      '¿Cuándo cobra un proveedor su factura?',
    ],
    ru: ['Пропуска выдают на проходной по будням.', 'Где получить пропуск?'],
    el: ['Οι υπολογιστές αντικαθίστανται κάθε τρία χρόνια.', 'ΥΠΟΛΟΓΙΣΤΗΣ'],
    tr: [
      'İzinler bir hafta önce ve yazılı olarak istenir, bu da her çalışan için geçerlidir.',
      'izinlerimi nasıl alırım',
    ],
    ar: ['تُصرف الرواتب والمكافآت في نهاية الشهر.', 'مكافآت'],
    hi: ['कर्मचारियों को पहचान पत्र पहनना होगा।', 'कर्मचारी'],
    th: ['พนักงานทุกคนมีสิทธิ์ลาพักร้อนปีละสิบวัน', 'ลาพักร้อนได้กี่วัน'],
    vi: ['Bãi đỗ xe mở cửa từ bảy giờ sáng.', 'bai do xe'],
    pl: ['Szkolenia odbywają się w czwartki.', 'kiedy jest szkolenie'],
    ja: ['会議室は前日までに予約してください。', '会議室の予約方法は？'],
    ko: ['보안카드를 분실하면 즉시 신고하세요.', '보안카드 분실'],
    zh: ['差旅费须在三十天内报销。', '怎么报销？'],
    en: ['The IT desk is on the third floor, and it opens at nine.', 'IT'],
  };
  const { paths } = await openFolder(
    Object.fromEntries(Object.entries(cases).map(([name, [text]]) => [`${name}.txt`, text])),
  );
  for (const [name, [, question]] of Object.entries(cases))
    expect((await paths(question))[0], question).toBe(`${name}.txt`);
});

test('exact codes and headings come first, and a query is only ever text', async () => {
  const { paths, search } = await openFolder({
    'a.md': 'ERR-4013 and ERR-4014 came 4012 times. Each ERR in room 4012 needs parking.',
    'b.md': 'On ERR-4012, renew the certificate.',
    'c/d.md': '# Parking\n\nUse the garage.',
  });
  for (const code of ['ERR-4012', 'err4012', 'What does ＥＲＲ－４０１２ mean?'])
    expect((await paths(code))[0]).toBe('b.md');
  expect(await paths('parking')).toEqual(['c/d.md', 'a.md']);
  expect(await paths('"garage" NEAR( * ^ OR head:')).toEqual(['c/d.md']);
  expect(await paths('???')).toEqual([]);
  expect((await search({ query: 'parking', folder: 'c/' })).data).toEqual({
    passages: [{ path: 'c/d.md', title: 'Parking', heading: 'Parking', page: null, text: 'Use the garage.' }],
  });
  expect((await search({ query: 'parking', folder: 'x' })).text).toContain('no documents in "x"');
  expect((await search({ query: '' })).text).toContain('"query" must be text');
});

test('reading and listing give everything in parts, each saying what follows', async () => {
  const sentences = Array.from({ length: 2000 }, (_, number) => `Rule ${number} holds.`);
  const many = Object.fromEntries(Array.from({ length: 120 }, (_, number) => [`many/${number}.txt`, 'x']));
  const { read, list } = await openFolder({
    'long.md': `# Rules\n## Pay\nMonthly.\n### Bonus\nYearly.\n## All\n${sentences.join(' ')}`,
    'two.pdf': pdf([at(50, 300, 'First page.'), at(50, 300, 'Second page.')]),
    ...many,
  });
  expect((await read({ path: 'long.md', heading: 'pay' })).text).toBe(
    '# Pay\n\nMonthly.\n\n## Bonus\n\nYearly.\n\n[Next: heading "All".]',
  );
  expect((await read({ path: 'long.md', heading: 'Tax' })).text).toContain('It has: Pay; Pay > Bonus; All.');
  expect((await read({ path: './two.pdf', page: 1 })).text).toBe(
    '[Page 1]\n\nFirst page.\n\n[Page 1 of 2. Page 2 follows.]',
  );
  expect((await read({ path: 'two.pdf', page: 3 })).text).toContain('has 2 pages');
  expect((await read({ path: '../patchbay.yaml' })).error.code).toBe('not_found');
  let whole = '';
  for (let offset = 0; !Number.isNaN(offset); ) {
    const { text } = await read({ path: 'long.md', offset });
    whole += text;
    offset = Number(/with offset (\d+)/.exec(text)?.[1]);
  }
  expect(whole.match(/Rule \d+ holds\./g)).toEqual(sentences);

  const first = (await list({})).data;
  expect(first.documents[0]).toEqual({ path: 'long.md', title: 'Rules', modified: expect.stringMatching(/^\d{4}-/) });
  expect(first.notice).toBe('22 more follow. List on with offset 100, or give a folder: many.');
  expect((await list({ offset: 100 })).data.documents).toHaveLength(22);
});

test('a caller gets the same answers whether or not there are files that they may not see', async () => {
  const open = { 'a.md': 'Merger news.', 'b.md': 'Bonus news.', 'hrx/c.md': 'Bonus rules.' };
  const hidden = {
    'HR/pay.md': 'Bonus list.',
    'x/secret/scan.pdf': 'x',
    'secret/plan.md': `# A\nMerger.\n`.repeat(30),
  };
  const allow = { './hr/**': { groups: ['hr'] }, '**/secret': { groups: ['board'] } };
  const [withHidden, without] = await Promise.all([openFolder({ ...open, ...hidden }, { allow }), openFolder(open)]);
  const asked = [
    ['search', { query: 'merger bonus', limit: 1 }],
    ['search', { query: 'bonus', folder: 'HR' }],
    ['list', {}],
    ['list', { folder: 'secret' }],
    ...['HR/pay.md', 'hr\\pay.md', 'hrx/../HR/pay.md', 'pay.md', 'x/secret/scan.pdf'].map((path) => ['read', { path }]),
  ];
  for (const [tool, args] of asked)
    expect((await withHidden[tool](args, member())).text).toBe((await without[tool](args, member())).text);
  expect(await withHidden.paths('list', member('hr'))).toEqual(['HR/pay.md']);
  expect(await withHidden.paths('merger', member('hr'))).toEqual(['a.md']);
});

test('files that are added after a search are found with the others, by those who may see them', async () => {
  const { dir, paths } = await openFolder(
    { 'hr/pay.md': 'Bonus list.' },
    { allow: { 'hr/**': { groups: ['hr'] }, 'board/**': { groups: ['board'] } } },
  );
  const found = async (...groups) => (await paths('bonus', member(...groups))).sort();
  expect([await found(), await found('hr')]).toEqual([[], ['hr/pay.md']]);
  writeFiles(join(dir, 'handbook'), { 'board/plan.md': 'Bonus plan.', 'news.md': 'Bonus news.', 'empty.md': '' });
  await expect.poll(() => found('board'), SOON).toEqual(['board/plan.md', 'news.md']);
  expect([await found(), await found('hr')]).toEqual([['news.md'], ['hr/pay.md', 'news.md']]);
});

test('the index follows the folder, a restart reads only what changed, and a damaged index is built again', async () => {
  const first = await openFolder({
    'keep.md': 'Kettle',
    'edit.md': 'Apple',
    'drop.md': 'Drum',
    'old/move.md': 'Mango',
  });
  const folder = join(first.dir, 'handbook');
  writeFiles(folder, { 'edit.md': 'Melon', 'new/add.md': 'Anchor' });
  rmSync(join(folder, 'drop.md'));
  renameSync(join(folder, 'old'), join(folder, 'moved'));
  await expect
    .poll(async () => (await first.paths('anchor melon mango drum')).sort(), SOON)
    .toEqual(['edit.md', 'moved/move.md', 'new/add.md']);
  expect(await first.paths('apple')).toEqual([]);
  await first.runtime.close();

  const state = join(first.dir, '.patchbay/documents');
  const indexFile = join(
    state,
    readdirSync(state).find((name) => name.endsWith('.db')),
  );
  const db = new Database(indexFile);
  db.exec("update passages set text = 'From the index' where text = 'Kettle'").close();
  writeFiles(folder, { 'edit.md': 'Lemon' });
  const second = await openFolder(first.dir);
  expect(await second.paths('lemon')).toEqual(['edit.md']);
  expect((await second.read({ path: 'keep.md' })).text).toContain('From the index');
  await second.runtime.close();

  writeFileSync(indexFile, 'not a database'.repeat(500));
  const third = await openFolder(first.dir);
  expect((await third.read({ path: 'keep.md' })).text).toContain('Kettle');
  rmSync(folder, { recursive: true });
  await expect
    .poll(async () => (await third.search({ query: 'kettle' })).text, SOON)
    .toContain('The folder does not exist');
});

test('with an embeddings model a search goes by meaning too, and without its answer by keywords', async () => {
  const model = await startEmbeddings([/holiday|leave/i]);
  const documents = {
    'a.md': 'Annual leave is 20 days.',
    'b.md': 'Parking is free.',
    'hr/c.md': 'Her leave is unpaid.',
  };
  const { search, paths } = await openFolder(documents, {
    settings: model.settings,
    allow: { hr: { groups: ['hr'] } },
  });
  await expect.poll(() => paths('holiday', member()), SOON).toEqual(['a.md']);
  expect((await paths('parking on a holiday', member())).sort()).toEqual(['a.md', 'b.md']);
  expect(model.sent.filter((text) => text.includes('Parking is free'))).toHaveLength(1);
  model.failing = true;
  expect((await search({ query: 'parking' })).data).toEqual({
    passages: [expect.objectContaining({ path: 'b.md' })],
    notice: expect.stringMatching(/^Only keywords were searched.*503/),
  });
});

test('the command imports and indexes a folder, and a client searches it and reads it as a resource', async () => {
  const dir = makeWorkspace({
    'my docs/leave.docx': word(paragraph('Leave is 20 days.')),
    'my docs/scan.pdf': pdf(['']),
    'servers/files.yaml': 'resources:\n  all: { folder: ./my docs }\n',
  });
  const { stdout, stderr } = await runCli(['import', 'documents', 'my docs', '--id', 'docs'], { cwd: dir });
  expect(stderr).toMatch(/\[#{30}\] 2\/2 files/);
  expect(stdout).toMatch(/3 tools.*Indexed 1 document.*Skipped scan.pdf: It has no text/s);
  expect((await runCli(['import', 'documents', 'nowhere', '--id', 'x'], { cwd: dir })).stderr).toContain(
    'does not exist',
  );

  const { url, key } = await serveWorkspace(dir);
  const docs = await connect(`${url}/s/docs/mcp`, { key });
  expect((await docs.listTools()).tools.map(({ annotations }) => annotations.readOnlyHint)).toEqual([true, true, true]);
  const { structuredContent } = await docs.callTool({
    name: 'search_documents',
    arguments: { query: 'How much leave?' },
  });
  expect(structuredContent.passages).toMatchObject([{ path: 'leave.docx', text: 'Leave is 20 days.' }]);
  const files = await connect(`${url}/s/files/mcp`, { key });
  expect((await files.readResource({ uri: 'docs://all/leave.docx' })).contents).toMatchObject([
    { mimeType: 'text/markdown', text: 'Leave is 20 days.' },
  ]);
  expect((await files.readResource({ uri: 'docs://all/scan.pdf' })).contents).toMatchObject([
    { mimeType: 'application/pdf' },
    { text: expect.stringContaining('scanned') },
  ]);
});

test('a shared cache gives no caller what a rule hides from them, also through a called tool', async () => {
  const cache = { for: '5m', shared: true };
  const server = {
    connections: { docs: { documents: './handbook', allow: { 'hr/**': { groups: ['hr'] } } } },
    tools: {
      find: { steps: [{ cache, search: { connection: 'docs', query: 'bonus' } }] },
      outer: { steps: [{ cache, call: { tool: 'cached/find' } }] },
    },
  };
  const dir = folderWorkspace({ 'a.md': 'Bonus news.', 'hr/pay.md': 'Bonus list.' });
  writeFiles(dir, { 'servers/cached.yaml': JSON.stringify(server) });
  const { call, runtime } = await openFolder(dir);
  for (const tool of ['cached/find', 'cached/outer']) {
    const ask = (identity) => call(tool, {}, { identity });
    await call('cached/find', {}, { identity: member('hr') });
    expect((await ask(member('hr'))).text).toContain('hr/pay.md');
    expect((await ask(member())).data.passages).toMatchObject([{ path: 'a.md' }]);
    const { runId } = await ask(member('sales'));
    expect((await runtime.store.runs.get(runId)).steps).toMatchObject([{ cached: true }]);
    expect((await ask(member('hr'))).text).toContain('hr/pay.md');
  }
});

test('the record of a search that could reach hidden files is not shown to a viewer', async () => {
  const files = { 'a.md': 'Bonus news.', 'hr/pay.md': 'Bonus for Zeynep.' };
  const { search, runtime } = await openFolder(files, { allow: { 'hr/**': { groups: ['hr'] } } });
  const guarded = await search({ query: 'bonus' }, member('hr'));
  const open = await search({ query: 'bonus' }, member());
  expect(guarded.text).toContain('Zeynep');
  const shown = runsShownTo(runtime.store.runs, { caller: { id: 'user:2', scopes: [], claims: {} }, role: 'viewer' });
  expect(await shown.get(guarded.runId)).toMatchObject({ withheld: true, result: null });
  expect((await shown.list({ search: 'Zeynep' })).runs).toEqual([]);
  expect(JSON.stringify(await shown.get(open.runId))).toContain('Bonus news');
});
