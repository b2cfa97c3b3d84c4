import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { packageFile } from '../../src/base/paths.ts';
import { startOpenMeteo } from '../support/open-meteo.ts';

const main = packageFile('dist/cli/main.js');
const HIRES = [
  'Al Green',
  'Émile Zola',
  'Bob Lee',
  'Mary Jane Watson',
  '张伟',
  '张伟明',
  'Will May',
  'Martin Luther King Jr.',
];
let dir: string;
let origin: string;
let server: ChildProcess;
let openMeteo: Awaited<ReturnType<typeof startOpenMeteo>>;

beforeAll(async () => {
  dir = mkdtempSync(join(tmpdir(), 'patchbay-starter-'));
  execFileSync(process.execPath, [main, 'init', dir]);
  const database = new Database(join(dir, 'employees.db'));
  for (const name of HIRES) database.prepare("insert into employees (name, department) values (?, 'Legal')").run(name);
  database.close();

  openMeteo = await startOpenMeteo();
  server = spawn(process.execPath, [main, 'serve', '--dir', dir, '--port', '0'], { env: openMeteo.env });
  let printed = '';
  server.stdout.on('data', (chunk) => {
    printed += chunk;
  });
  const address = /(http:\/\/\S+)\/s\/weather\/mcp/;
  await vi.waitFor(() => expect(printed).toMatch(address), 30_000);
  origin = address.exec(printed)[1];
});

afterAll(async () => {
  if (server?.kill()) await once(server, 'exit');
  openMeteo?.close();
  rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
});

async function post(path, body) {
  const headers = { 'content-type': 'application/json' };
  const response = await fetch(origin + path, { method: 'POST', headers, body: JSON.stringify(body) });
  return { status: response.status, body: await response.json() };
}

async function call(id, name, args) {
  const request = { id: 1, jsonrpc: '2.0', method: 'tools/call', params: { name, arguments: args } };
  const { result } = (await post(`/s/${id}/mcp`, request)).body;
  return { text: result.content[0].text, isError: result.isError ?? false };
}

describe('employees', () => {
  const alice = 'Alice Smith works in the Engineering department.';
  const hire = (name) => `${name} works in the Legal department.`;

  test.each([
    ['Tell me about employee Alice.', alice],
    ["what is ALICE's department?", alice],
    ['Where does Ms. Smith work?', alice],
    ['who is al', hire('Al Green')],
    ['tell me about ÉMILE', hire('Émile Zola')],
    ['O’Connor’s department, please', "Seán O'Connor works in the Support department."],
    ['Tell me about Mary Watson.', hire('Mary Jane Watson')],
    ['Tell me about Bob.', `Bob Johnson works in the Sales department. ${hire('Bob Lee')}`],
    ['Tell me about Bob Lee.', hire('Bob Lee')],
    ['Will works where?', hire('Will May')],
    ['Tell me about employee King.', hire('Martin Luther King Jr.')],
    ['Who is Martin Luther King Jr.?', hire('Martin Luther King Jr.')],
    ['alice smith', alice],
    ['Smith, Alice', alice],
    ['Where Does Alice Work?', alice],
    ['WHERE IS ALICE BASED?', alice],
    ['Can you tell me about Alice? I forgot.', alice],
    ['Tell me about Alice 😀', alice],
    ['Priya & Alice', `${alice} Priya Raman works in the Engineering department.`],
    ['"Alice"', alice],
    ['Does Alice work on Fridays?', alice],
    ['Is Alice in Marketing?', alice],
    ['Hey, trying to figure out which team Alice belongs to. Cheers', alice],
    ['Remind me whereabouts Alice Smith sits', alice],
    ['Where will Alice work?', alice],
    ['Alice在哪个部门？', alice],
    ['Tell me about Alice, Zola and Al.', `${alice} ${hire('Al Green')} ${hire('Émile Zola')}`],
    ['介绍一下张伟', hire('张伟')],
    ['张伟明在哪个部门？', hire('张伟明')],
  ])('answers "%s"', async (query, result) => {
    expect(await post('/mcp', { query })).toEqual({ status: 200, body: { result } });
  });

  test.each([
    'Tell me about employee Zed.',
    'Tell me about Zed.',
    'Will you tell me about employee Zed?',
    'Tell me about employee Alicia.',
    'Tell me about employee John Smith.',
    'Tell me about employee Alice Jones.',
    "Tell me about employee '; drop table employees; --",
    '李四在哪个部门？',
    'alice jones',
    'Mary Alice',
    'Alice Sales',
    'tell me about employee alice sales',
    'Where does Alice Quick work?',
    'Who is Bob Legal?',
    'tell me about alice jones',
    'TELL ME ABOUT EMPLOYEE ALICE JONES',
    'Where does Mary Alice work?',
    'Who is Mary Alice Smith?',
    'Tell me about employee Alice Smith-Jones.',
    'Tell me about employee Alice A. Jones.',
    'Tell me about employee Jones, Alice.',
    'Tell me about employee Alice Johnson.',
    'Where does Alice in Wonderland work?',
    'Tell me about Bob the Builder.',
    'Tell me about employee Jr.',
    '陈静怡在哪个部门？',
    '王张伟在哪个部门？',
  ])('finds nobody for "%s"', async (query) => {
    expect(await post('/mcp', { query })).toEqual({ status: 404, body: { error: 'Employee not found' } });
  });

  test.each([
    '',
    '  ',
    '*',
    'Tell me about the weather.',
    'Will it rain tomorrow?',
    "What's the weather in Alice Springs?",
    'Who wrote Alice in Wonderland?',
    'who wrote alice in wonderland',
    'Play a song by Bob Dylan',
    'Is green a good colour for a kitchen?',
    'Did Alice eat the cake?',
  ])('refuses "%s"', async (query) => {
    expect(await post('/mcp', { query })).toEqual({ status: 400, body: { error: 'Invalid query' } });
  });

  test('finds a person and lists a department', async () => {
    const found = await call('employees', 'find_employee', { name: 'johnson' });
    expect(JSON.parse(found.text)).toEqual([{ name: 'Bob Johnson', department: 'Sales' }]);
    const listed = await call('employees', 'list_department', { department: 'engineering' });
    expect(JSON.parse(listed.text).map(({ name }) => name)).toEqual(['Alice Smith', 'Priya Raman']);
    expect((await call('employees', 'list_department', { department: 'Space' })).isError).toBe(true);
  });
});

test('the shop is private, and answers a question that has no tool of its own', async () => {
  expect((await post('/s/demo-shop/mcp', { id: 1, jsonrpc: '2.0', method: 'tools/list' })).status).toBe(401);
  const sql = 'select country, count(*) as n from customers group by 1 order by 1 limit 2';
  const args = [main, 'call', 'demo-shop/run_query', JSON.stringify({ sql }), '--dir', dir];
  expect(String(execFileSync(process.execPath, args))).toContain('country,n\nChina,2\nFrance,2\n');
});

describe('weather', () => {
  test.each([
    ['New York', '3.5 °C in New York, United States'],
    ['北京', '-1.4 °C in 北京市, 中国'],
    ['上海市', '0 °C in 上海, 上海市, 中国'],
    [' bir tawil ', '28 °C in Bir Tawil'],
  ])('reads the temperature in "%s", naming the place and the source', async (city, reading) => {
    expect(await call('weather', 'Temperature query', { city })).toEqual({
      text: `It is ${reading}. Weather data by Open-Meteo.com (https://open-meteo.com).`,
      isError: false,
    });
  });

  test('records the whole request and each step, which `runs show` prints', async () => {
    await call('weather', 'Temperature query', { city: 'New York' });
    const patchbay = (...args) => String(execFileSync(process.execPath, [main, ...args, '--dir', dir]));
    const [{ id }] = JSON.parse(patchbay('runs', '--json'));
    expect(patchbay('runs', 'show', id)).toMatch(
      /"name": "Temperature query".*"city": "New York".*search: http, ok.*now: http, ok/s,
    );
  });

  test('says when there is no such place, and asks for no forecast', async () => {
    openMeteo.requests.length = 0;
    expect(await call('weather', 'temperature_query', { city: 'Atlantis' })).toEqual({
      text: expect.stringContaining('No place called "Atlantis"'),
      isError: true,
    });
    expect(openMeteo.requests.map(({ pathname }) => pathname)).toEqual(['/v1/search']);
  });
});
