import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { runNow } from '../../src/runtime/triggers/run-now.ts';
import { Schedule } from '../../src/workflow/definition/schedule.ts';
import { serveWorkspace } from '../support/serve.ts';
import { makeWorkspace, problemsOf, writeFiles } from '../support/workspace.ts';
import { endedRuns, eventOf, runsOf } from './support.ts';

const FILE = `
tools:
  tick: { result: "\${{ args.time }}" }
  slow: { steps: [wait: 1300ms] }
triggers:
  each: { schedule: "* * * * * *", tool: tick, args: { time: "\${{ event.time }}" } }
  strict: { schedule: "* * * * * *", catchUp: false, tool: tick, args: { time: "\${{ event.time }}" } }
  slow: { schedule: "* * * * * *", tool: slow }
  off: { schedule: "* * * * * *", tool: tick, disabled: true }
`;

const timesOf = (runs) => runs.map((run) => Date.parse(eventOf(run).time));
const gapsIn = (times) => times.slice(1).map((time, index) => time - times[index]);

test('two processes give each time one run, never overlap, and run once for what downtime missed', async () => {
  const dir = makeWorkspace({ 'servers/clock.yaml': FILE });
  const both = [await serveWorkspace(dir), await serveWorkspace(dir)];
  const slow = await endedRuns(both[0].runtime, 'clock/slow', 2);
  expect(Date.parse(slow[1].startedAt)).toBeGreaterThanOrEqual(Date.parse(slow[0].startedAt) + 1300);
  const ticks = await endedRuns(both[0].runtime, 'clock/each', 3);
  expect(new Set(gapsIn(timesOf(ticks)))).toEqual(new Set([1000]));
  expect(ticks[0]).toMatchObject({ status: 'ok', result: { content: [{ text: eventOf(ticks[0]).time }] } });
  for (const { runtime } of both) await runtime.close();

  const stoppedAt = Date.now();
  await sleep(3100);
  const { runtime } = await serveWorkspace(dir);
  const since = async (id) => (await runsOf(runtime, id)).filter((run) => Date.parse(eventOf(run)?.time) > stoppedAt);
  await expect.poll(async () => (await since('clock/strict')).length, { timeout: 10_000 }).toBeGreaterThan(0);
  const [caughtUp, ...later] = (await since('clock/each')).map(eventOf);
  expect(caughtUp.missed).toBe(true);
  expect(Date.parse(caughtUp.time)).toBeGreaterThan(stoppedAt + 2000);
  expect([...later, ...(await since('clock/strict')).map(eventOf)].some(({ missed }) => missed)).toBe(false);
  expect(await runsOf(runtime, 'clock/off')).toEqual([]);
}, 40_000);

test('a schedule follows its file, and Run now does not overlap it', async () => {
  const file = (line) =>
    `tools: { slow: { steps: [wait: 1m] } }\ntriggers: { slow: { schedule: "${line}", tool: slow } }`;
  const { runtime, dir } = await serveWorkspace({ 'servers/clock.yaml': file('0 0 29 2 *') });
  const id = await runNow(runtime, 'clock/slow', localIdentity());
  await expect(runNow(runtime, 'clock/slow', localIdentity())).rejects.toThrow('running already');
  await runtime.durable.cancel(id, localIdentity());
  writeFiles(dir, { 'servers/clock.yaml': file('* * * * * *') });
  await runtime.refresh();
  await expect.poll(async () => (await runsOf(runtime, 'clock/slow')).length, { timeout: 10_000 }).toBe(2);
});

test.each([
  ['the skipped hour', '30 2 * * *', '2027-03-27T12:00Z', ['03-28T01:00', '03-29T00:30']],
  ['the repeated hour', '30 2 * * *', '2027-10-30T12:00Z', ['10-31T00:30', '11-01T01:30']],
  ['the repeated hour, in a list', '30 2,14 * * *', '2027-10-30T18:00Z', ['10-31T00:30', '10-31T13:30']],
  ['every hour', '0 * * * *', '2027-10-30T23:30Z', ['10-31T00:00', '10-31T01:00', '10-31T02:00']],
  ['the morning', '0 7 * * *', '2027-03-27T00:00Z', ['03-27T06:00', '03-28T05:00']],
])('the clocks change in Berlin: %s', (_, line, from, expected) => {
  const schedule = Schedule.read(line, 'Europe/Berlin');
  let time = Date.parse(from);
  for (const wanted of expected) {
    time = schedule.after(time);
    expect(new Date(time).toISOString().slice(5, 16)).toBe(wanted);
    expect([schedule.latestBy(time), schedule.latestBy(time + 999_000)]).toEqual([time, time]);
  }
});

test.each([
  ['schedule: "61 * * * *"', /:7:5: error: "61 \* \* \* \*" is not a cron line: .*minute/],
  ['schedule: "0 7 * *"', /:7:5: error: .*not a cron line/],
  ['schedule: "2030-01-01T00:00:00"', /:7:5: error: .*not a cron line/],
  ['schedule: "0 0 30 2 *"', /:7:5: error: .*never comes/],
  ['schedule: "0 7 * * *"\n    timezone: Asia/Shanghi', /:8:5: error: .*not a time zone.*Asia\/Shanghai/],
  ['schedule: "0 7 * * *"\n    webhook: true', /:8:5: error: .*exactly one/],
  ['webhook: true\n    timezone: UTC', /:8:5: error: "timezone" is only for/],
  ['on: tool.failed', /:7:5: error: .*tool\.failing/],
  ['webhook: true\n    if: ${{ env.X }}', /:8:5: error: .*env/],
])('%s is a load error with its place', async (lines, problem) => {
  const source = `tools:\n  report:\n    result: done\ntriggers:\n  morning:\n    tool: report\n    ${lines}\n`;
  expect(await problemsOf(source)).toEqual([expect.stringMatching(problem)]);
});

test('a trigger must name a tool of its file, with the arguments that it needs', async () => {
  const problems = await problemsOf(`
tools: { report: { input: { type: object, properties: { day: {} }, required: [day] }, result: done } }
triggers:
  a: { webhook: true, tool: reprot }
  b: { webhook: true, tool: report }`);
  expect(problems).toEqual([
    expect.stringMatching(/no tool "reprot".*report/),
    expect.stringMatching(/needs the argument "day"/),
  ]);
});
