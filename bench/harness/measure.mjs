import { runLoad } from './load.mjs';
import { runOnly } from './processes.mjs';

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** One line of the report. Without a target it only informs. */
export function finding(name, value, unit, { atLeast, atMost } = {}) {
  const hasTarget = atLeast !== undefined || atMost !== undefined;
  const met = hasTarget ? value >= (atLeast ?? -Infinity) && value <= (atMost ?? Infinity) : undefined;
  return { name, value, unit, atLeast, atMost, met };
}

function takeTurn(tool, workload, timing) {
  runOnly([tool].flat()[0].url);
  return runLoad(tool, workload, timing);
}

/**
 * Warms each side, then runs them in turn, so that a drift in the machine's speed reaches all alike. `readCpu` gives
 * some processes' CPU time, and each side's `cpu` is then their time for one call.
 */
export async function alternate(tools, workload, { seconds, warmSeconds, rounds, connections }, readCpu = () => []) {
  const sides = [];
  // Always on every connection, since one alone makes too few calls for V8 to have compiled the server.
  for (const tool of tools)
    sides.push({ tool, warm: await takeTurn(tool, workload, { seconds: warmSeconds }), runs: [] });
  for (let round = 0; round < rounds; round++) {
    for (const { tool, runs } of sides) {
      const before = readCpu();
      const run = await takeTurn(tool, workload, { seconds, connections });
      runs.push({ ...run, cpu: readCpu().map((after, at) => (after - before[at]) / run.calls) });
    }
  }
  runOnly();
  return sides.map(({ warm, runs }) => ({
    perSecond: median(runs.map((run) => run.perSecond)),
    calls: runs.reduce((sum, run) => sum + run.calls, warm.calls),
    cpu: runs[0].cpu.map((_, at) => median(runs.map((run) => run.cpu[at]))),
    runs,
  }));
}

const CLOSE = { turnsForEachRound: 4, shareOfSeconds: 0.5 };

/**
 * The first side's rate as a share of the second's, for sides that differ by less than the machine drifts. They take many
 * short turns, in changing order. Every turn counts, so a pause that comes seldom, such as a full collection, does too.
 */
export async function compareClosely(tools, workload, { seconds, warmSeconds, rounds, connections }) {
  const sides = [];
  for (const tool of tools) {
    const { calls } = await takeTurn(tool, workload, { seconds: warmSeconds, connections });
    sides.push({ tool, calls, rates: 0 });
  }
  for (let turn = 0; turn < rounds * CLOSE.turnsForEachRound; turn++) {
    for (const side of turn % 2 ? sides.toReversed() : sides) {
      const run = await takeTurn(side.tool, workload, { seconds: seconds * CLOSE.shareOfSeconds, connections });
      side.calls += run.calls;
      side.rates += run.perSecond;
    }
  }
  runOnly();
  const [first, second] = sides;
  const perSecond = second.rates / (rounds * CLOSE.turnsForEachRound);
  return { ratio: first.rates / second.rates, perSecond, calls: first.calls + second.calls };
}

export async function medianMs(work, rounds = 3) {
  const times = [];
  for (let round = 0; round < rounds; round++) {
    const begun = performance.now();
    await work();
    times.push(performance.now() - begun);
  }
  return median(times);
}
