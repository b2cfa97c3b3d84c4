import { existsSync, readdirSync } from 'node:fs';
import { join, sep } from 'node:path';
import type { CallToolResult } from '@modelcontextprotocol/server';
import { ANONYMOUS, type Identity } from '../../access/identity.ts';
import { PatchbayError } from '../../base/errors.ts';
import { matchesGlob, splitReference } from '../../base/glob.ts';
import { limitsSchema } from '../../base/limits.ts';
import { suggestName } from '../../base/nearest-name.ts';
import { Composition } from '../../catalog/composition.ts';
import type { PublishedTool } from '../../catalog/endpoint.ts';
import { adjust } from '../../catalog/tool-rules.ts';
import { type Built, buildServer } from '../../runtime/build-server.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { readYamlText } from '../../runtime/workspace/read-text.ts';
import type { Workspace } from '../../runtime/workspace/workspace.ts';
import { millisecondsSince } from '../../store/run-row.ts';
import type { ToolDefinition } from '../../workflow/definition/load-tool.ts';
import { formatProblem, isError } from '../../workflow/definition/problems.ts';
import { YamlFile } from '../../workflow/definition/yaml-file.ts';
import { type Snapshot, snapshotOf, withScratchRuntime } from '../review/scratch-runtime.ts';
import { difference, endingOf, fits } from './compare.ts';
import { type Mismatch, Replayer } from './replayer.ts';
import { type Ending, parseTest, type TestCase } from './test-file.ts';

export interface TestResult {
  file: string;
  name: string;
  /** `invalid`: the test could not run, because of a fault in its file or its server's. */
  status: 'passed' | 'failed' | 'invalid';
  /** Each starts with a file, line and column. */
  failures: string[];
  durationMs: number;
}

type Verdict = Pick<TestResult, 'status' | 'failures'>;
export type RunTest = (name: string, source: string) => Promise<TestResult>;

/** Runs the files in tests/. With filters, only those whose path, name or tool holds one of them. */
export async function runTests(workspace: Workspace, filters: string[] = []): Promise<TestResult[]> {
  const snapshot = await snapshotOf(workspace);
  const folder = join(snapshot.dir, 'tests');
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  const files = names
    .map((name) => `tests/${name.replaceAll(sep, '/')}`)
    .filter((name) => /\/[^./][^/]*\.ya?ml$/.test(name))
    .sort()
    .flatMap((name) => {
      const source = readYamlText(join(snapshot.dir, name));
      return source === null ? [] : { name, source };
    });
  const chosen = new Set(
    filters.flatMap((filter) => {
      const pattern = `*${filter.replaceAll('\\', '/').replace(/^.*\/(?=tests\/)/, '')}*`.toLowerCase();
      const found = files.filter(({ name, source }) => {
        const { test } = parseTest(name, source);
        return [name, test?.name, test?.tool].some((text) => text && matchesGlob(pattern, text.toLowerCase()));
      });
      if (found.length > 0) return found;
      throw new PatchbayError('not_found', `No test has "${filter}" in its path, its name or its tool.`);
    }),
  );
  return withTestRunner(snapshot, async (runTest) => {
    const results: TestResult[] = [];
    for (const file of files)
      if (filters.length === 0 || chosen.has(file)) results.push(await runTest(file.name, file.source));
    return results;
  });
}

/** A server file is loaded when a test first names it, and is never published, so no service starts. */
export function withTestRunner<Result>(
  snapshot: Snapshot,
  work: (runTest: RunTest) => Promise<Result>,
): Promise<Result> {
  const built = new Map<string, Built>();

  async function findTool(runtime: Runtime, file: YamlFile, reference: string): Promise<Found | string[]> {
    const [id, name] = splitReference(reference);
    const fault = (message: string, remedy: string) => [
      formatProblem(file.problemAt('error', ['tool'], message, remedy)),
    ];
    const source = snapshot.servers.get(id);
    if (source === undefined) return fault(`There is no server "${id}".`, suggestName(id, snapshot.servers.keys()));
    const { server, problems } = built.get(id) ?? (await buildServer(runtime, id, source));
    built.set(id, { server, problems });
    if (!server?.definition) return [...problems, ...runtime.plugins.problems].filter(isError).map(formatProblem);
    if (server.settings.disabled) return fault(`The server "${id}" is disabled.`, 'Remove "disabled" from its file.');
    const { tools } = server.definition;
    const entry = new Composition(new Map([[id, server]])).find(reference);
    const tool = tools.find((own) => own.name === entry?.tool.name);
    if (entry && tool) return { entry, tool };
    const known = tools.map((own) => own.name);
    const remedy = suggestName(name, known) || 'Only a workflow can be tested: name the server whose file has it.';
    return fault(`servers/${id}.yaml has no tool "${name}".`, remedy);
  }

  async function runTest(runtime: Runtime, name: string, source: string): Promise<TestResult> {
    const began = performance.now();
    const { file, test } = parseTest(name, source);
    const found = test ? await findTool(runtime, file, test.tool) : file.problems.filter(isError).map(formatProblem);
    const verdict: Verdict = Array.isArray(found)
      ? { status: 'invalid', failures: found }
      : await replay(runtime, found, test as TestCase, file);
    return { file: name, name: test?.name ?? test?.tool ?? name, ...verdict, durationMs: millisecondsSince(began) };
  }

  // The other settings are left out: they may need variables, and tests must pass where none is set.
  const bare = { ...snapshot, servers: new Map(), settings: limitsOnly(snapshot.settings) };
  return withScratchRuntime(bare, async (runtime) => {
    await runtime.plugins.load(snapshot.settings);
    // A test is of the workflow, not of what guards it: a rate limit would fail every test after the first few.
    runtime.wrappers.configure({ rateLimits: false });
    return work((name, source) => runTest(runtime, name, source));
  });
}

function limitsOnly(settings: string): string {
  const { data } = new YamlFile('patchbay.yaml', settings);
  const { limits } = Object(data);
  return limitsSchema.safeParse(limits).success ? JSON.stringify({ limits }) : '';
}

interface Found {
  entry: PublishedTool;
  tool: ToolDefinition;
}

/** No rule holds an admin back, so a test that is not about access need not meet the rules. */
function identityOf({ caller = {}, expect }: TestCase): Identity {
  const { role = 'allowed' in expect ? 'caller' : 'admin', ...named } = caller;
  return role === 'anonymous' ? ANONYMOUS : { caller: { id: 'test', scopes: [], claims: {}, ...named }, role };
}

async function replay(runtime: Runtime, { entry, tool }: Found, test: TestCase, file: YamlFile): Promise<Verdict> {
  const identity = identityOf(test);
  const { allowed = true } = test.expect;
  if (entry.usableBy(identity) !== allowed) {
    const { line, column } = file.problemAt('error', ['expect'], '', '');
    const finding = `The access rules ${allowed ? 'do not let' : 'let'} this caller use ${test.tool}.`;
    return { status: 'failed', failures: [`${file.name}:${line}:${column}: ${finding}`] };
  }
  if ('allowed' in test.expect) return { status: 'passed', failures: [] };
  const replayer = new Replayer(test.replies ?? [], tool, test.expect.error !== undefined);
  const args = test.args ?? {};
  const picked = test.pick?.length ? adjust(entry.tool, { pick: test.pick, byCaller: true }) : entry.tool;
  const { result } = await runtime.tools.callTarget(
    { entry: { ...entry, tool: picked }, args },
    {
      args,
      identity,
      client: { via: 'test' },
      request: test.request,
      fullResult: true,
      interceptors: [replayer.intercept],
    },
  );
  const mismatches = replayer.mismatch ? [replayer.mismatch] : [wrongEnding(test.expect, result), replayer.unsent()];
  const failures = mismatches.flatMap((mismatch) => {
    if (!mismatch) return [];
    const { line, column } = file.problemAt('error', mismatch.path, '', '');
    return runtime.secrets.mask(`${file.name}:${line}:${column}: ${mismatch.message}\n${mismatch.detail}`);
  });
  if (failures.length === 0) return { status: 'passed', failures };
  // A value that was not read as it was meant may be the cause.
  return { status: 'failed', failures: [...failures, ...file.problems.map(formatProblem)] };
}

/** A caller gets a long number's digits as text, so either way of writing them fits. */
const asCallerSees = (ending: Ending): Ending => JSON.parse(JSON.stringify(ending));

function wrongEnding(expect: Ending, result: CallToolResult): Mismatch | undefined {
  const written = asCallerSees(expect);
  const ending = written.content && !result.isError ? { content: result.content } : endingOf(result);
  const actual = asCallerSees(ending);
  // A number, a boolean or null reaches the caller as text.
  const isText = 'result' in written && typeof ending.result === 'string' && result.structuredContent === undefined;
  const expected = isText && Object(written.result) !== written.result ? { result: String(written.result) } : written;
  if (fits(expected, actual)) return undefined;
  const message = result.isError && !written.error ? 'The call fails.' : 'The call ends differently.';
  return { path: ['expect'], message, detail: difference(expected, actual) };
}
