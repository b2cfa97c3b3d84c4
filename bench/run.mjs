import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { documents, moreDocuments } from './checks/documents.mjs';
import { exploring } from './checks/exploring.mjs';
import { filters } from './checks/filters.mjs';
import { idle, start } from './checks/footprint.mjs';
import { insights, insightsCost } from './checks/insights.mjs';
import { interfaces } from './checks/interfaces.mjs';
import { million } from './checks/million.mjs';
import { neighbours } from './checks/neighbours.mjs';
import { personal } from './checks/personal.mjs';
import { postgres } from './checks/postgres.mjs';
import { scaling } from './checks/scaling.mjs';
import { scripts } from './checks/scripts.mjs';
import { throughput } from './checks/throughput.mjs';
import { token } from './checks/token.mjs';
import { toolSearch } from './checks/tool-search.mjs';
import { tools } from './checks/tools.mjs';
import { triggers } from './checks/triggers.mjs';
import { benchFile, pinSelf, startPinned, stopServers } from './harness/processes.mjs';
import { figure, markdownOf, targetOf } from './harness/report.mjs';
import { createDatabase } from './harness/tables.mjs';
import { HEADLINE, SHAPES } from './harness/workloads.mjs';

const CHECKS = {
  ...throughput,
  start,
  idle,
  tools,
  million,
  filters,
  neighbours,
  scaling,
  interfaces,
  token,
  personal,
  triggers,
  insights,
  'insights-cost': insightsCost,
  postgres,
  exploring,
  documents,
  'more-documents': moreDocuments,
  scripts,
  // It needs documents that are not in the repository.
  ...(process.env.BENCH_DATA && { 'tool-search': toolSearch }),
};
const SETS = {
  headline: Object.keys(HEADLINE),
  shapes: Object.keys(SHAPES),
  rest: Object.keys(CHECKS).filter((name) => !(name in HEADLINE || name in SHAPES)),
};

const USAGE = `Usage: node bench/run.mjs [name...] [--seconds N] [--quick] [--no-peers] [--profile]

A name is a check or a set of them. By default, all run.
${Object.entries(SETS)
  .map(([set, names]) => `  ${set}: ${names.join(', ')}`)
  .join('\n')}

  --seconds N  the length of each timed run (default 2)
  --quick      one short round and fewer records: shows that it works, not how fast
  --no-peers   runs a workload on Patchbay alone
  --profile    writes Patchbay's CPU profiles beside the results

The exit code is 1 if a target is missed or a call fails.`;

const flag = { type: 'boolean' };
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seconds: { type: 'string' }, quick: flag, 'no-peers': flag, profile: flag, help: flag },
});
const seconds = Number(values.seconds ?? (values.quick ? 1 : 2));
const names = positionals.length > 0 ? positionals.flatMap((name) => SETS[name] ?? name) : Object.keys(CHECKS);
if (values.help || !(seconds > 0) || names.some((name) => !Object.hasOwn(CHECKS, name))) {
  console.error(USAGE);
  process.exit(values.help ? 0 : 2);
}
if (!existsSync(benchFile('../dist/cli/main.js'))) throw new Error('There is no build. Run: npm run build');
if (!existsSync(benchFile('node_modules'))) execFileSync('npm', ['ci'], { cwd: benchFile('.'), stdio: 'inherit' });

function reportLine(found) {
  const { name, value, unit, met } = found;
  const verdict = met === undefined ? '' : `${targetOf(found).padEnd(14)} ${met ? 'met' : 'MISSED'}`;
  return `  ${name.padEnd(62)} ${figure(value).padStart(8)} ${unit.padEnd(8)} ${verdict}`.trimEnd();
}

const date = new Date().toISOString();
const output = benchFile(`results/${date.slice(0, 19).replaceAll(':', '-')}`);
const method = { seconds, warmSeconds: Math.min(3, seconds), rounds: values.quick ? 1 : 3, quick: !!values.quick };
const machine = { node: process.version, cpu: cpus()[0]?.model, cores: cpus().length };
const results = { date, machine, method, rates: [], findings: [], failures: [] };

mkdirSync(benchFile('results'), { recursive: true });
pinSelf();
const database = createDatabase();
for (const check of names) {
  console.log(check);
  try {
    const mock = await startPinned(() => [process.execPath, benchFile('harness/mock.mjs')], { core: 'load' });
    const profile = values.profile && `${output}-${check}`;
    const setting = { database, mockUrl: mock.origin, profile, noPeers: values['no-peers'] };
    const findings = await CHECKS[check]({ ...method, ...setting, rates: results.rates });
    console.log(findings.map(reportLine).join('\n'));
    results.findings.push(...findings.map((found) => ({ check, ...found })));
  } catch (error) {
    console.log(`  FAILED: ${error.message}`);
    results.failures.push({ check, message: error.message });
  }
  await stopServers();
  writeFileSync(`${output}.json`, `${JSON.stringify(results, null, 2)}\n`);
  writeFileSync(`${output}.md`, markdownOf(results));
}
console.log(`\n${markdownOf(results)}\nSaved in ${output}.json and .md`);
process.exit(results.failures.length > 0 || results.findings.some(({ met }) => met === false) ? 1 : 0);
