import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { Runtime } from '../../src/runtime/runtime.ts';
import { formatProblem } from '../../src/workflow/definition/problems.ts';
import { textOf } from '../../src/workflow/tools/tool-result.ts';
import { addEmptyStore } from './empty-store.ts';

export function writeFiles(dir, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), text);
  }
}

/** A throwaway workspace with these files. Like all of these helpers, it is for use inside a test. */
export function makeWorkspace(files = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'patchbay-'));
  mkdirSync(join(dir, 'servers'));
  writeFiles(dir, files);
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  return dir;
}

/** Opens a workspace in this process, from its files or its folder. It fails on a load error unless `allowProblems`. */
export async function openWorkspace(filesOrDir, { env = {}, allowProblems = false } = {}) {
  const dir = typeof filesOrDir === 'string' ? filesOrDir : makeWorkspace(filesOrDir);
  if (!env.PATCHBAY_DATABASE_URL) await addEmptyStore(dir);
  const runtime = await Runtime.open({ dir, env: { PATH: process.env.PATH, ...env }, log: { level: 'silent' } });
  onTestFinished(() => runtime.close());
  const problems = () => [...runtime.reloader.files.values()].flatMap((file) => file.problems);
  const errors = problems().filter((problem) => problem.severity === 'error');
  if (errors.length > 0 && !allowProblems) throw new Error(errors.map(formatProblem).join('\n'));

  /** Calls `<server>/<tool>`. Gives the outcome with its `text`, its structured `data` and its stored `record`. */
  async function call(reference, args = {}, overrides = {}) {
    const [id, ...name] = reference.split('/');
    const request = { args, identity: localIdentity(), client: { via: 'library' }, fullResult: true, ...overrides };
    const outcome = await runtime.tools.call(id, name.join('/'), request);
    const record = await runtime.store.runs.get(outcome.runId);
    return { ...outcome, text: textOf(outcome.result), data: outcome.result.structuredContent, record };
  }
  return { dir, runtime, call, problems };
}

/** Opens a workspace whose only tool has this YAML, and gives the function that calls it. */
export async function openTool(toolYaml, { top = '', files = {}, env = {} } = {}) {
  const source = `${top}\ntools:\n  tool:\n${toolYaml.replace(/^/gm, '    ')}\n`;
  const { call } = await openWorkspace({ 'servers/test.yaml': source, ...files }, { env });
  return (args = {}, overrides = {}) => call('test/tool', args, overrides);
}

/** The problems of one server file, each as `file:line:column: severity: message remedy`. */
export async function problemsOf(source, files = {}) {
  const { problems } = await openWorkspace({ 'servers/test.yaml': source, ...files }, { allowProblems: true });
  return problems().map(formatProblem);
}
