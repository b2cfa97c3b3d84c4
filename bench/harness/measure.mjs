import { runLoad } from './load.mjs';

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** One line of the report. Without a target it only informs. */
export function finding(name, value, unit, { atLeast, atMost } = {}) {
  const hasTarget = atLeast !== undefined || atMost !== undefined;
  const met = hasTarget ? value >= (atLeast ?? -Infinity) && value <= (atMost ?? Infinity) : undefined;
  return { name, value, unit, atLeast, atMost, met };
}

/**
 * Warms each side, then runs them in turn, so that a drift in the machine's speed reaches all alike. `readCpu` gives
 * some processes' CPU time, and each side's `cpu` is then their time for one call.
 */
export async function alternate(tools, workload, { seconds, warmSeconds, rounds, connections }, readCpu = () => []) {
  const sides = [];
  for (const tool of tools)
    sides.push({ tool, warm: await runLoad(tool, workload, { seconds: warmSeconds, connections }), runs: [] });
  for (let round = 0; round < rounds; round++) {
    for (const { tool, runs } of sides) {
      const before = readCpu();
      const run = await runLoad(tool, workload, { seconds, connections });
      runs.push({ ...run, cpu: readCpu().map((after, at) => (after - before[at]) / run.calls) });
    }
  }
  return sides.map(({ warm, runs }) => ({
    perSecond: median(runs.map((run) => run.perSecond)),
    calls: runs.reduce((sum, run) => sum + run.calls, warm.calls),
    cpu: runs[0].cpu.map((_, at) => median(runs.map((run) => run.cpu[at]))),
    runs,
  }));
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
