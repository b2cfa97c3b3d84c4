import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { writeJson } from '../../src/base/exact-json.ts';
import { parseEnvFile, withVariables } from '../../src/runtime/workspace/env-file.ts';
import { scanEnvFile } from '../../src/runtime/workspace/env-syntax.ts';
import { formatProblem } from '../../src/workflow/definition/problems.ts';
import { YamlFile } from '../../src/workflow/definition/yaml-file.ts';
import { upstream } from '../http/upstream.ts';
import { runCli } from '../support/serve.ts';
import { makeWorkspace, openWorkspace } from '../support/workspace.ts';

describe('YAML', () => {
  test.each([
    ['zip: 01234', '{"zip":"01234"}', '1:6: warning: 01234 is read as text. Put it in quotes for text, or write 1234'],
    ['a: 0x10', '{"a":"0x10"}', 'or write 16 for the number'],
    ['a: +15550100', '{"a":"+15550100"}', 'is read as text'],
    ['a: 007.5', '{"a":"007.5"}', 'is read as text'],
    ['a: .inf', '{"a":".inf"}', 'is read as text'],
    ['version: 1.10', '{"version":1.1}', '1.10 is read as the number 1.1. Put it in quotes'],
    ['a: 1e3', '{"a":1000}', 'is read as the number 1000'],
    ['channel: #general', '{"channel":null}', '1:10: warning: YAML reads everything after " #"'],
    ['a: Order #12 is late', '{"a":"Order"}', 'as a comment'],
    ['a: &more text', '{"a":"text"}', 'as an anchor'],
    ['a: *star', 'null', '1:4: error: No &star comes before'],
    ['a: !!binary aGk=', 'null', 'error: YAML reads "!!binary"'],
    ['%YAML 1.1\n---\ncountry: no', 'null', '1:1: error: YAML 1.1'],
  ])('%j is read as %s, with a message', (source, json, message) => {
    const { data, problems } = new YamlFile('a.yaml', source);
    expect([writeJson(data), problems.map(formatProblem)]).toEqual([json, [expect.stringContaining(message)]]);
  });

  test.each([
    [
      '[0, -5, 1.5, 1e-7, "01", !!int 0x10, no, 12:30, 2026-01-02, 1_000] # fine',
      '[0,-5,1.5,1e-7,"01",16,"no","12:30","2026-01-02","1_000"]',
    ],
    ['[9007199254740993, 0.12345678901234567890123, 1e400]', '[9007199254740993,0.12345678901234567890123,1e400]'],
    ['{01: a, 1.10: b, 1.1: c}', '{"01":"a","1.10":"b","1.1":"c"}'],
    ['service: {args: [1.10, 0755], env: {A: True}}', '{"service":{"args":["1.10","0755"],"env":{"A":"True"}}}'],
    ['{a: &x {b: 1}, c: {<<: *x}}', '{"a":{"b":1},"c":{"b":1}}'],
  ])('%j loses nothing, and needs no message', (source, json) => {
    const { data, problems } = new YamlFile('a.yaml', source);
    expect([writeJson(data), problems]).toEqual([json, []]);
  });

  test('where only text can stand, a value arrives as it was written', async () => {
    const api = await upstream();
    const { call, problems } = await openWorkspace({
      '.env': 'K=abcdef#123456\n',
      'servers/a.yaml': `
connections:
  api:
    http: ${api.url}
    headers:
      X-Version: 1.10
      X-Key: \${{ env.K }}
tools:
  t:
    input:
      type: object
      properties:
        zip: { type: string, default: 01234 }
        n: { type: number, minimum: 0.0, default: 2.50 }
    steps:
      - http:
          connection: api
          query: { zip: "\${{ args.zip }}", n: "\${{ args.n }}", code: 1e3, id: 12345678901234567890 }`,
    });
    await call('a/t');
    const [{ url, headers }] = api.requests;
    expect([url, problems()]).toEqual(['/?zip=01234&n=2.5&code=1e3&id=12345678901234567890', []]);
    expect(headers).toMatchObject({ 'x-version': '1.10', 'x-key': 'abcdef#123456' });
  });
});

describe('.env', () => {
  test.each([
    ['K=abcdef#123456', 'abcdef#123456'],
    ['K=#abc', '#abc'],
    ['K=abc # a remark', 'abc'],
    ['K= # to fill in', ''],
    ['K=pa$$w0rd$x', 'pa$$w0rd$x'],
    ['K=$2b$10$abc', '$2b$10$abc'],
    ["K='${A} #b'", '${A} #b'],
    ['\uFEFFexport K = "a b" # remark\r\nL=1\r\n', 'a b'],
    ['K="say \\"hi\\""', 'say "hi"'],
    ["K='it's'", "it's"],
    ['K={"a":"b#c"}', '{"a":"b#c"}'],
    ['K="C:\\new\\reports\\"', 'C:\\new\\reports\\'],
    ['K="a\\nb"', 'a\nb'],
    ['K="-----BEGIN\r\nAB==\r\n\r\n-----END"\rL=1', '-----BEGIN\nAB==\n\n-----END'],
  ])('%j', (text, value) => {
    expect([parseEnvFile(text).K, scanEnvFile(text).problems]).toEqual([value, []]);
  });

  test.each([
    ['K=hunter #2', 'ends at " #"'],
    ['K=${HOME}/hunter', 'seems to name another variable'],
    ['K="hunter\r\nL="b"', 'starts with a quote'],
    ['K=“hunter”', 'starts with a quote'],
    ['K="hunter\nL=b"', 'runs on over the variables'],
    ['K＝hunter', 'sets no variable'],
    ['K=hunter\uFFFD', 'is not UTF-8'],
  ])('%j is named with its line, and without its value', (text, message) => {
    const lines = scanEnvFile(`# Keys\r\n\r\n${text}`).problems.map(formatProblem);
    expect(lines).toEqual([expect.stringMatching(new RegExp(`^.env:3:1: warning: .*${message}`))]);
    expect(lines[0]).not.toContain('hunter');
  });

  test('check shows those warnings', async () => {
    const dir = makeWorkspace({ '.env': 'K=a\nK=b\n' });
    const { code, stderr } = await runCli(['check', '--strict', '--dir', dir]);
    expect([code, stderr]).toEqual([1, expect.stringContaining('.env:2:1: warning: K is set a second time')]);
    expect(readFileSync(join(dir, '.env'), 'utf8')).toBe('K=a\nK=b\n');
  });

  test('a value that is set reads back the same or is refused, and no other changes', () => {
    const value = fc.string({ unit: fc.constantFrom(...'aK= #$"\'`\\n\n\r\t{}é'), maxLength: 8 });
    let accepted = 0;
    fc.assert(
      fc.property(fc.array(fc.tuple(fc.constantFrom('A', 'B', 'C'), value)), (changes) => {
        let text = '# Mine\nA="x"# remark\r\nB="two\nlines"\n';
        const expected = parseEnvFile(text);
        for (const [name, next] of changes) {
          try {
            text = withVariables(text, { [name]: next });
          } catch (error) {
            expect(error.message).toContain('cannot be quoted');
            continue;
          }
          accepted++;
          expected[name] = next;
        }
        expect(parseEnvFile(text)).toEqual(expected);
        expect(text).toContain('# remark');
      }),
      { seed: 7, numRuns: 500 },
    );
    expect(accepted).toBeGreaterThan(1000);
  });
});
