// Builds dist/. With an argument (`server` or `console`), builds only that part.
import { execFileSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { bundleCommand } from './bundle-command.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const require = createRequire(import.meta.url);

function run(packageName, command, args) {
  const manifest = require.resolve(`${packageName}/package.json`);
  const script = join(dirname(manifest), require(manifest).bin[command]);
  execFileSync(process.execPath, [script, ...args], { cwd: root, stdio: ['ignore', 2, 2] });
}

const [only] = process.argv.slice(2);
// npm runs this after every install, which a package from git needs. But the set-up script builds only what it must,
// and `npx patchbay` or `npm link` in a clone, which count as installs, must not replace the build that is serving.
const inClone = ['exec', 'link'].includes(process.env.npm_command) && process.env.npm_lifecycle_event === 'prepare';
if (process.env.PATCHBAY_SETTING_UP || (inClone && existsSync(join(root, 'dist/cli/main.js')))) process.exit();
if (only === undefined) rmSync(join(root, 'dist'), { recursive: true, force: true });
if (only !== 'console') {
  run('typescript', 'tsc', ['--noCheck']);
  const { buildEngine } = await import('../dist/workflow/expression/sandbox/build/build-engine.js');
  await buildEngine();
  await bundleCommand(root);
}
if (only !== 'server') run('vite', 'vite', ['build', 'console', '--logLevel', 'warn']);
