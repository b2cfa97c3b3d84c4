import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { describe, expect, onTestFinished, test } from 'vitest';
import { packageFile } from '../../src/base/paths.ts';
import { startOpenMeteo } from '../support/open-meteo.ts';
import { makeWorkspace, openWorkspace } from '../support/workspace.ts';

const HIRES = ['Al Green', 'Émile Zola', 'Bob Lee', 'Mary Jane Watson', '张伟', '张伟明'];

async function openStarter() {
  const dir = makeWorkspace();
  cpSync(packageFile('starter'), dir, { recursive: true });
  const database = new Database(join(dir, 'employees.db')).exec(readFileSync(join(dir, 'employees.sql'), 'utf8'));
  for (const name of HIRES) database.prepare("insert into employees (name, department) values (?, 'Legal')").run(name);
  database.close();
  const openMeteo = await startOpenMeteo();
  onTestFinished(openMeteo.close);
  return { ...(await openWorkspace(dir, { env: openMeteo.env })), openMeteo };
}

async function expectAnswers(queries, expected) {
  const { call } = await openStarter();
  for (const query of queries) {
    const { text, error } = await call('employees/ask', { query });
    expect({ text, status: error?.status }, query).toEqual(expected(query));
  }
}

describe('employees', () => {
  test('ask finds anyone in the table, however they are named', async () => {
    const alice = 'Alice Smith works in the Engineering department.';
    const hire = (name) => `${name} works in the Legal department.`;
    const answers = new Map([
      ['Tell me about employee Alice.', alice],
      ["what is ALICE's department?", alice],
      ['Where does Ms. Smith work?', alice],
      ['who is al', hire('Al Green')],
      ['tell me about ÉMILE', hire('Émile Zola')],
      ['O’Connor’s department, please', "Seán O'Connor works in the Support department."],
      ['Tell me about Mary Watson.', hire('Mary Jane Watson')],
      ['Tell me about Bob.', `Bob Johnson works in the Sales department. ${hire('Bob Lee')}`],
      ['Tell me about Bob Lee.', hire('Bob Lee')],
      ['介绍一下张伟', hire('张伟')],
      ['张伟明在哪个部门？', hire('张伟明')],
    ]);
    await expectAnswers(answers.keys(), (query) => ({ text: answers.get(query) }));
  });

  test('ask does not mistake a stranger for an employee with a like name', async () => {
    const queries = [
      'Tell me about employee Zed.',
      'Tell me about employee Alicia.',
      'Tell me about employee John Smith.',
      'Tell me about employee Alice Jones.',
      "Tell me about employee '; drop table employees; --",
      '李四在哪个部门？',
    ];
    await expectAnswers(queries, () => ({ text: 'Employee not found', status: 404 }));
  });

  test('ask refuses an empty query and other subjects', async () => {
    const queries = ['', '  ', '*', "What's the weather in Alice Springs?"];
    await expectAnswers(queries, () => ({ text: 'Invalid query', status: 400 }));
  });

  test('finds a person and lists a department', async () => {
    const { call } = await openStarter();
    const found = await call('employees/find_employee', { name: 'johnson' });
    expect(JSON.parse(found.text)).toEqual([{ name: 'Bob Johnson', department: 'Sales' }]);
    const listed = await call('employees/list_department', { department: 'engineering' });
    expect(JSON.parse(listed.text).map(({ name }) => name)).toEqual(['Alice Smith', 'Priya Raman']);
    expect((await call('employees/list_department', { department: 'Space' })).text).toBe('Department not found');
  });
});

describe('weather', () => {
  test.each([
    ['New York', '3.5 °C in New York, United States'],
    ['北京', '-1.4 °C in 北京市, 中国'],
    ['上海市', '0 °C in 上海, 上海市, 中国'],
    [' bir tawil ', '28 °C in Bir Tawil'],
  ])('reads the temperature in "%s", naming the place and the source', async (city, reading) => {
    const { call } = await openStarter();
    const { text } = await call('weather/Temperature query', { city });
    expect(text).toBe(`It is ${reading}. Weather data by Open-Meteo.com (https://open-meteo.com).`);
  });

  test('says when there is no such place, and asks for no forecast', async () => {
    const { call, openMeteo } = await openStarter();
    const { text, result } = await call('weather/temperature_query', { city: 'Atlantis' });
    expect(result.isError).toBe(true);
    expect(text).toContain('No place called "Atlantis"');
    expect(openMeteo.requests.map(({ pathname }) => pathname)).toEqual(['/v1/search']);
  });
});
