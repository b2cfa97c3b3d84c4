import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { packageFile } from '../../src/base/paths.ts';
import { startOpenMeteo } from '../support/open-meteo.ts';
import { bearer, connect, post, toolCall } from '../support/serve.ts';
import { outsideEnv } from './outside-env.ts';

const MINUTES = 60_000;
const scratch = mkdtempSync(join(tmpdir(), 'patchbay-package-'));
const run = async (command, args, options) => (await promisify(execFile)(command, args, options)).stdout;
const PLUGIN = `import { definePlugin, defineStep } from 'patchbay-mcp';
import { z } from 'zod';
const run = ({ text }: { text: string }) => text.toUpperCase();
const settings = z.object({ text: z.string() });
export default definePlugin({ steps: [defineStep({ name: 'shout', summary: 'Shouts.', settings, effect: 'none', run })] });
`;
let packed = null;

beforeAll(async () => {
  // Other tests are running from dist/, so it is packed as it is, and not built again.
  const options = { cwd: packageFile('.'), env: { ...outsideEnv, PATCHBAY_SETTING_UP: '1' } };
  [packed] = JSON.parse(await run('npm', ['pack', '--json', '--pack-destination', scratch], options));
}, 2 * MINUTES);
afterAll(() => rmSync(scratch, { recursive: true, force: true }), 2 * MINUTES);

test('the tarball is small, and has the console, the starter and types', () => {
  const files = packed.files.map((file) => file.path);
  expect(files).toEqual(
    expect.arrayContaining(['dist/index.d.ts', 'dist/console/index.html', 'starter/servers/weather.yaml', 'LICENSE']),
  );
  expect(files.filter((file) => /^(src|test|bench)\/|\.test\./.test(file))).toEqual([]);
  expect(packed.size).toBeLessThan(4_000_000);
});

test.each([
  ['the tarball', 'this Node.js'],
  ['the tarball', 'Node.js 24'],
  ['git', 'this Node.js'],
  ['git', 'Node.js 24'],
])(
  'installed from %s, on %s, it runs the main job',
  async (source, version) => {
    const node = version === 'Node.js 24' ? process.env.NODE24 : process.execPath;
    expect(node, 'Set NODE24 to the path of Node.js 24').toBeDefined();
    const openMeteo = await startOpenMeteo();
    onTestFinished(() => openMeteo.close());
    // Where SQLite's driver has to be compiled, it is against the headers of the Node.js that will load it.
    const env = {
      ...outsideEnv,
      ...openMeteo.env,
      PATH: dirname(node) + delimiter + process.env.PATH,
      npm_config_nodedir: dirname(dirname(node)),
    };
    const options = { cwd: mkdtempSync(join(scratch, 'app-')), env, maxBuffer: 2 ** 26 };
    writeFileSync(join(options.cwd, 'package.json'), '{"private":true}');
    const address = source === 'git' ? `git+${pathToFileURL(packageFile('.'))}` : join(scratch, packed.filename);
    await run('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', address], options);

    const command = join(options.cwd, 'node_modules/.bin/patchbay');
    await run(command, ['init'], options);
    const key = (await run(command, ['keys', 'create', 'me', '--admin'], options)).trim();
    const server = spawn(command, ['serve', '--port', '0'], options);
    onTestFinished(async () => void (server.kill() && (await once(server, 'exit'))));
    const [url] = /http:\/\/localhost:\d+/.exec(String((await once(server.stdout, 'data'))[0]));

    expect((await post(`${url}/mcp`, { query: 'Tell me about employee Alice.' })).body).toEqual({
      result: 'Alice Smith works in the Engineering department.',
    });
    expect(
      (await post(`${url}/s/weather/mcp`, toolCall('Temperature query', { city: 'New York' }))).body.result.content[0]
        .text,
    ).toContain('3.5 °C in New York');
    const client = await connect(`${url}/s/forecast/mcp`, { key, era: 'old' });
    await vi.waitFor(
      async () => expect((await client.listTools()).tools.map((tool) => tool.name)).toContain('weather_today'),
      30_000,
    );
    const [, script] = /<script type="module"[^>]* src="([^"]+)"/.exec(await (await fetch(url)).text());
    expect((await fetch(url + script)).headers.get('content-type')).toContain('javascript');
    expect(await (await fetch(`${url}/api/servers`, { headers: bearer(key) })).json()).toHaveLength(5);
    expect(JSON.parse(await run(command, ['runs', '--json'], options)).map((record) => record.tool)).toEqual([
      'temperature_query',
      'ask',
    ]);
    const patchbay = (...args) => run(command, args, options);
    expect(await patchbay('call', 'handbook/search_documents', '{"query": "annual leave"}')).toContain('"passages":[{');
    writeFileSync(join(options.cwd, 'shout.ts'), PLUGIN);
    appendFileSync(join(options.cwd, 'patchbay.yaml'), 'plugins: [./shout.ts]\n');
    writeFileSync(join(options.cwd, 'servers/loud.yaml'), 'tools:\n  hi:\n    steps: [{ shout: { text: hi } }]\n');
    expect(await patchbay('call', 'loud/hi')).toBe('HI\n');
    expect(Number.parseInt(await run('du', ['-sm', 'node_modules'], options), 10)).toBeLessThan(220);
    const library = "import { createPatchbay } from 'patchbay-mcp'; console.log(typeof createPatchbay)";
    expect(await run(node, ['--input-type=module', '--eval', library], options)).toBe('function\n');
  },
  8 * MINUTES,
);
