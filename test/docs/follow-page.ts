// Follows a page as its reader would. What a fenced block means:
//   sh         commands, which must succeed; with `sh fails`, they must not. One that starts a server is left running
//   text       what the commands above it print, line by line. `…` is any text, and alone on a line any lines
//   diff       an edit to the file that its first line names
//   any other  the file that its first line names
// `<run>` in output stands for a run's id, and in a command for the id that was last shown so.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { packageFile } from '../../src/base/paths.ts';
import { freePort } from '../support/database-server.ts';
import { CLI } from '../support/serve.ts';
import { writeFiles } from '../support/workspace.ts';

const STARTS_SERVER = /^(npm start|patchbay serve)\b/m;
const NAMED_FILE = /^(?:#|<!--) (\S+).*\n([\s\S]*)$/;

/** The real command, on a free port. `npm start` is what is left of it in a clone that is built; test/package has the rest. */
const programs = (port) => ({
  patchbay: `case $1 in serve | config) set -- "$@" --port ${port} ;; esac\nexec '${process.execPath}' '${CLI}' "$@"`,
  npx: 'exec "$@"',
  npm: '[ "$*" = start ] && patchbay init workspace && exec patchbay serve --dir workspace',
});

function patternOf(shown) {
  const lines = shown.trimEnd().split('\n');
  const patterns = lines.map((line) => {
    if (line === '…') return '(?:.*\\n)*?';
    const escaped = line.trim().replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    return ` *${escaped.replace(/ +/g, ' +').replaceAll('…', '.*')} *\\n`;
  });
  const pattern = patterns.join('').replaceAll('<run>', '\\k<run>').replace('\\k<run>', '(?<run>\\w+)');
  return new RegExp(`^${pattern}`, 'm');
}

function applyDiff(source, diff) {
  const without = (sign) =>
    diff
      .split(/(?<=\n)/)
      .filter((line) => !line.startsWith(sign))
      .map((line) => line.slice(1))
      .join('');
  expect(source).toContain(without('+'));
  return source.replace(without('+'), () => without('-'));
}

/** A terminal in an empty folder. Its variables last from one block to the next. */
function openTerminal(port) {
  const home = mkdtempSync(join(tmpdir(), 'patchbay-page-'));
  const dir = join(home, 'work');
  mkdirSync(dir);
  writeFiles(home, { variables: '', '.gitconfig': '[user]\nname = Reader\nemail = reader@example.com\n' });
  for (const [name, script] of Object.entries(programs(port))) {
    writeFiles(home, { [`bin/${name}`]: `#!/bin/sh\n${script}\n` });
    chmodSync(join(home, 'bin', name), 0o755);
  }
  const env = { HOME: home, PATH: `${join(home, 'bin')}:${process.env.PATH}` };
  onTestFinished(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));

  async function run(commands) {
    const script = `exec 2>&1; . ~/variables; set -ae\n${commands.replace(STARTS_SERVER, 'exec $&')}\nexport -p >~/variables`;
    const child = spawn('bash', ['-c', script], { cwd: dir, env, stdio: ['ignore', 'pipe', 'ignore'] });
    const ended = once(child, 'close').then(([code]) => code);
    onTestFinished(async () => {
      child.kill();
      await ended;
    });
    let output = '';
    const serving = new Promise((resolve) => {
      child.stdout.setEncoding('utf8').on('data', (text) => {
        output += text;
        if (STARTS_SERVER.test(commands) && /#sign-in=.*\n/.test(output)) resolve(0);
      });
    });
    const code = await Promise.race([ended, serving]);
    return { code, output: `${output}\n` };
  }
  return { dir, run };
}

/** `standIns` replaces the page's made-up addresses, and `prepare` puts in the folder what the reader is said to have. */
export async function followPage(page, { standIns = {}, prepare = (_dir) => {} } = {}) {
  const port = await freePort();
  const replacements = Object.entries({ ...standIns, 'localhost:3000': `localhost:${port}` });
  const text = replacements.reduce(
    (all, [from, to]) => all.replaceAll(from, to),
    readFileSync(packageFile(page), 'utf8'),
  );
  const blocks = [...text.matchAll(/^```(.*)\n([\s\S]*?)^```$/gm)].map(([, kind, body]) => ({ kind, body }));
  expect(blocks.map(({ kind }) => kind)).toContain('sh');
  const { dir, run } = openTerminal(port);
  prepare(dir);
  let runId = '';

  async function runCommands({ kind, body }, shown) {
    const { code, output } = await run(body.replaceAll('<run>', runId));
    const transcript = `${page}:\n${body}\n${output}`;
    expect(code !== 0, transcript).toBe(kind === 'sh fails');
    if (shown === undefined) return;
    const match = patternOf(shown).exec(output);
    expect(match, `${transcript}\nThe page shows:\n${shown}`).not.toBeNull();
    runId = match.groups?.run ?? runId;
  }

  while (blocks.length > 0) {
    const block = blocks.shift();
    if (/^sh\b/.test(block.kind)) {
      const shown = blocks[0]?.kind === 'text' ? blocks.shift().body : undefined;
      // A reader is slower than this, and the server takes a moment to see an edit.
      if (block.body.startsWith('curl')) await vi.waitFor(() => runCommands(block, shown), { timeout: 10_000 });
      else await runCommands(block, shown);
    } else {
      expect(block.body, `${page} has a block that is not commands, their output or a file`).toMatch(NAMED_FILE);
      const [, name, content] = NAMED_FILE.exec(block.body);
      const edited = block.kind === 'diff' && applyDiff(readFileSync(join(dir, name), 'utf8'), content);
      writeFiles(dir, { [name]: edited || block.body });
    }
  }
  return { dir, run };
}
