import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { packageFile } from '../../src/base/paths.ts';
import { outsideEnv } from './outside-env.ts';

const MINUTES = 60_000;
const run = promisify(execFile);
const scratch = mkdtempSync(join(tmpdir(), 'patchbay-start-'));
const clone = join(scratch, 'clone');
const dockerfile = readFileSync(packageFile('deploy/Dockerfile'), 'utf8');
const instruction = (name) => new RegExp(`^${name} (.*)`, 'm').exec(dockerfile)[1];

beforeAll(() => run('git', ['clone', '--quiet', packageFile('.'), clone]));
afterAll(() => rmSync(scratch, { recursive: true, force: true }), 2 * MINUTES);

async function addressOf(child) {
  onTestFinished(() => void child.kill());
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  const ended = once(child, 'exit').then(() => Promise.reject(new Error(output)));
  const printed = vi.waitFor(() => /http:\/\/localhost:\d+/.exec(output)[0], 7 * MINUTES);
  return Promise.race([printed, ended]);
}

test('on a fresh clone, npm start serves the starter, and stops when npm is told to', {
  timeout: 8 * MINUTES,
}, async () => {
  const npm = spawn('npm', ['start', '--', '--port', '0'], { cwd: clone, env: outsideEnv });
  const url = await addressOf(npm);
  expect((await fetch(`${url}/readyz`)).status).toBe(200);
  expect(existsSync(join(clone, 'workspace/servers/weather.yaml'))).toBe(true);
  npm.kill('SIGTERM');
  await vi.waitFor(() => expect(fetch(`${url}/healthz`)).rejects.toThrow(), 10_000);
});

test("the Dockerfile's steps, run outside Docker, give a server that starts on an empty folder", {
  timeout: 8 * MINUTES,
}, async () => {
  await run('sh', ['-c', instruction('RUN')], { cwd: clone, env: outsideEnv, maxBuffer: 2 ** 26 });
  const image = join(scratch, 'image');
  for (const [, name] of dockerfile.matchAll(/^COPY --from=build \/app\/(\S+)/gm))
    cpSync(join(clone, name), join(image, name), { recursive: true, verbatimSymlinks: true });
  const cwd = join(scratch, 'empty');
  mkdirSync(cwd);
  // The test listens on loopback alone.
  const words = JSON.parse(instruction('CMD')).map((word) => word.replace('0.0.0.0', '127.0.0.1'));
  const env = { PATH: process.env.PATH, NODE_ENV: 'production' };
  const url = await addressOf(
    spawn(process.execPath, [join(image, 'dist/cli/main.js'), ...words, '--port', '0'], { cwd, env }),
  );
  expect((await fetch(`${url}/readyz`)).status).toBe(200);
  expect(await (await fetch(url)).text()).toContain('<script type="module"');
});
