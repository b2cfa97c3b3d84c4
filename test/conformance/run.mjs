// Runs the official conformance suite against the fixture, prints the scores last, and fails on any miss.
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { parse } from 'yaml';
import { serveFixture } from './fixture.mjs';

const REVISIONS = ['2026-07-28', '2025-11-25'];

const node = process.env.NODE24 || (Number.parseInt(process.versions.node, 10) >= 22 && process.execPath);
if (!node) {
  console.error('The conformance suite needs Node.js 22 or later. Set NODE24 to the path of a Node.js 24.');
  process.exit(1);
}
const suite = dirname(createRequire(import.meta.url).resolve('@modelcontextprotocol/conformance/package.json'));

/** Gives the suite's exit code, and each scenario's checks. */
async function runSuite(url, revision, output) {
  const args = [join(suite, 'dist/index.js'), 'server', '--url', url, '--requirements', revision, '-o', output];
  const failure = await new Promise((resolve) => execFile(node, args, { maxBuffer: 2 ** 28 }, resolve));
  const checks = new Map();
  for (const folder of existsSync(output) ? readdirSync(output) : []) {
    const scenario = /^server-(.+)-\d{4}-\d\d-\d\dT/.exec(folder)?.[1];
    checks.set(scenario, JSON.parse(readFileSync(join(output, folder, 'checks.json'), 'utf8')));
  }
  return { failure, checks };
}

/** A scenario that did not run is a miss, and so is a warning in one that is scored or is about tasks. */
function score(title, scenarios, checks, faults = ['FAILURE', 'WARNING']) {
  const count = { passed: 0, skipped: 0, missed: 0 };
  for (const scenario of scenarios) {
    const ran = checks.get(scenario) ?? [{ status: 'FAILURE', id: 'run', errorMessage: 'It did not run.' }];
    const misses = ran.filter(({ status }) => faults.includes(status));
    for (const { status, id, errorMessage } of misses) console.log(`${status} ${scenario} ${id}: ${errorMessage}`);
    count[misses.length > 0 ? 'missed' : ran.some(({ status }) => status === 'SUCCESS') ? 'passed' : 'skipped']++;
  }
  if (count.missed > 0) process.exitCode = 1;
  const skipped = count.skipped > 0 ? ` (${count.skipped} more checked nothing)` : '';
  return { ...count, line: `${title}: ${count.passed} of ${count.passed + count.missed}${skipped}` };
}

const dir = mkdtempSync(join(tmpdir(), 'patchbay-conformance-'));
mkdirSync(join(dir, 'servers'));
const fixture = await serveFixture(dir);
const lines = { scored: [], unscored: [] };
try {
  for (const revision of REVISIONS) {
    const { failure, checks } = await runSuite(fixture.url, revision, join(dir, revision));
    const required = parse(readFileSync(join(suite, 'requirements', `${revision}.yaml`), 'utf8')).server;
    const scored = score(revision, required, checks);
    if (failure) console.log(`The suite failed on ${revision}: ${failure.message}`);
    if (failure || scored.passed < required.length) process.exitCode = 1;
    lines.scored.push(scored.line);
    const unscored = [...checks.keys()].filter((scenario) => !required.includes(scenario));
    const tasks = unscored.filter((scenario) => scenario.startsWith('tasks-'));
    const others = unscored.filter((scenario) => !tasks.includes(scenario));
    if (tasks.length > 0) lines.unscored.push(score(`${revision}, tasks (unscored)`, tasks, checks).line);
    lines.unscored.push(score(`${revision}, others (unscored)`, others, checks, ['FAILURE']).line);
  }
} finally {
  await fixture.close();
  rmSync(dir, { recursive: true, force: true });
}
console.log([...lines.unscored, ...lines.scored].join('\n'));
