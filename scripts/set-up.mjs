// Does whatever a fresh clone still needs, with nothing but Node.js. Each argument is one thing to make sure of:
//   build       dist/ is as new as the source
//   any-build   dist/ exists
//   workspace   workspace/ exists
// The packages are always installed first, unless only `any-build` is asked for and all is there.
import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const wanted = new Set(process.argv.slice(2));
const toStandardError = { stdio: ['ignore', 2, 2] };
const node = (...args) => execFileSync(process.execPath, args, toStandardError);

const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`Patchbay needs Node.js 20.19 or later, and this is ${process.version}. Install a newer one.`);
  process.exit(1);
}

const COMPILER_ADVICE = `If the error above names better-sqlite3, its prebuilt binary could not be fetched from GitHub, and it must be compiled.
Install these, then try again:
  Debian, Ubuntu  sudo apt-get install python3 make g++
  macOS           xcode-select --install
  Windows         Python 3, and Visual Studio's "Desktop development with C++"`;

function install() {
  // SQLite's driver is compiled for one version of Node.js.
  const stamp = createHash('sha256')
    .update(readFileSync('package-lock.json'))
    .update(process.versions.modules)
    .digest('hex');
  const stampFile = 'node_modules/.patchbay-installed';
  if (existsSync(stampFile) && readFileSync(stampFile, 'utf8') === stamp) return;
  console.error('Installing packages…');
  const env = { JOBS: 'max', ...process.env, PATCHBAY_SETTING_UP: '1' };
  const { status } = spawnSync('npm ci --include=dev --no-audit --no-fund', { ...toStandardError, shell: true, env });
  if (status !== 0) {
    console.error(`\nThe packages could not be installed.\n${COMPILER_ADVICE}`);
    process.exit(1);
  }
  writeFileSync(stampFile, stamp);
}

function lastChange(dir) {
  const names = readdirSync(dir, { recursive: true });
  return names.reduce((latest, name) => Math.max(latest, statSync(join(dir, name)).mtimeMs), statSync(dir).mtimeMs);
}

const outputs = ['dist/cli/main.js', 'dist/console/index.html'];
const builtAt = Math.min(...outputs.map((file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0));
const deployed = wanted.has('any-build') && builtAt > 0;
if (!deployed || !existsSync('node_modules')) install();
const stale = () => builtAt < Math.max(lastChange('src'), lastChange('console'), statSync('package-lock.json').mtimeMs);
if ((wanted.has('build') && stale()) || (wanted.has('any-build') && !deployed)) {
  console.error('Building…');
  node('scripts/build.mjs');
}
if (
  wanted.has('workspace') &&
  !process.env.PATCHBAY_DATABASE_URL &&
  !['servers', 'patchbay.yaml'].some((name) => existsSync(join('workspace', name)))
) {
  // Its advice on how to serve would mislead, since that comes next.
  execFileSync(process.execPath, ['dist/cli/main.js', 'init', 'workspace'], { stdio: ['ignore', 'ignore', 2] });
  console.error('Wrote the starter in workspace/.');
}
