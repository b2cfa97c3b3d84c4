import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { refusalSentences } from '../../../test/support/refusal-sentences.ts';
import { errorInChinese, inChinese, questionInChinese } from './chinese-errors.ts';
import { SENTENCES } from './chinese-sentences.ts';

test.each([
  ['unauthorized', 'The email address or the password is wrong.', '邮箱或密码不正确。'],
  ['not_found', 'There is no server "shpo". Did you mean "shop"?', '没有服务器“shpo”。你是指“shop”吗？'],
  ['conflict', 'There is already an account for a.b@example.com.', 'a.b@example.com 已有账户。'],
  ['conflict', 'There is already an account for $&{1}@example.com.', '$&{1}@example.com 已有账户。'],
  ['sql_error', 'relation "ordres" does not exist', 'SQL 出错：relation "ordres" does not exist'],
  ['invalid_request', 'The service cannot be added. It has no command.', '无法添加此服务。It has no command.'],
  [
    'declined',
    'The answer was no, so nothing after it was done. The question: Try again.',
    '答复为拒绝，后续步骤均未执行。问题：Try again.',
  ],
  ['sql_error', 'No such column. Did you mean "id"?', 'SQL 出错：No such column. 你是指“id”吗？'],
  ['conflict', 'The server "db" already has a tool "a". Choose another name.', '服务器“db”已有工具“a”。请换一个名称。'],
  ['failed', 'Try again.', 'Try again.'],
])('%s: "%s" keeps its cause in Chinese', (code, message, chinese) => {
  expect(errorInChinese({ code, message })).toBe(chinese);
});

test("only Patchbay's own question is translated, with its arguments whole", () => {
  expect(questionInChinese('Run "退款"?')).toBe('要运行“退款”吗？');
  expect(questionInChinese('Run "refund" with {"note":"why?"}?')).toBe('要运行“refund”吗？参数：{"note":"why?"}');
  expect(questionInChinese('Refund order 7?')).toBe('Refund order 7?');
});

/** The code behind the console's buttons. A step's failure is not among it: that gets its code's headline. */
const MET_IN_CONSOLE = [
  'access/',
  'authoring/importers/',
  'authoring/publish/publish',
  'authoring/replay/save-test',
  'authoring/replay/test-from-record',
  'calls/durable/',
  'calls/insights/',
  'runtime/triggers/',
  'serve/api/',
  'serve/chat/',
  'services/personal/',
];

test('every sentence of a refusal that the console can meet has a line in i18n/sentences/', () => {
  const sentences = [...refusalSentences(MET_IN_CONSOLE)];
  expect(sentences.length).toBeGreaterThan(250);
  expect(sentences.filter(([sentence]) => inChinese(sentence) === sentence)).toEqual([]);
});

test('no translation is left behind when the server rewords a sentence', () => {
  const folder = new URL('../../../src/', import.meta.url);
  const source = readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => readFileSync(new URL(name, folder), 'utf8'))
    .join('');
  // The server puts messages together from parts, so each clause is looked for by itself.
  const clausesOf = (english) =>
    english.split(/\{\d\}|[.,:]|because(?: it )?|Only an admin can/).map((part) => part.trim());
  expect(
    Object.keys(SENTENCES)
      .flatMap(clausesOf)
      .filter((clause) => !source.includes(clause)),
  ).toEqual([]);
});
