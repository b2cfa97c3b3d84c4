import { performance } from 'node:perf_hooks';
import type { Outcome } from './call.ts';
import type { Run } from './run.ts';

/** The upper bounds of the duration histogram, in seconds. */
export const BUCKETS = [0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 300, Infinity];

/** Callers choose the names that they ask for, and must not be able to make series without end. */
const OTHER = '(other)';
const MOST_TOOLS = 2000;

export interface ToolTally {
  byStatus: Record<string, number>;
  /** How many calls fell in each bucket, and not in an earlier one. */
  inBucket: number[];
  seconds: number;
}

/** The server and tool that a run is counted and traced under. */
export function namesOf(run: Run, { error }: Partial<Outcome<unknown>>): [server: string, tool: string] {
  const unknown = !run.server || (error?.code === 'unknown_tool' && !error.step);
  return [run.server ? run.serverId : OTHER, unknown ? OTHER : run.tool];
}

/** Plain counters, so that the first scrape has every call although the metrics library loads only then. */
export class CallTally {
  readonly servers = new Map<string, Map<string, ToolTally>>();
  readonly errors = new Map<string, number>();
  #tools = 0;

  readonly observe = (run: Run, outcome: Outcome<unknown>): void => {
    const { status, error } = outcome;
    if (status === 'running' || status === 'waiting') return;
    const [server, tool] = namesOf(run, outcome);
    const tally = this.servers.get(server)?.get(tool) ?? this.#add(server, this.#tools < MOST_TOOLS ? tool : OTHER);
    const seconds = (performance.now() - run.began) / 1000;
    let bucket = 0;
    while (seconds > (BUCKETS[bucket] as number)) bucket++;
    tally.inBucket[bucket] = (tally.inBucket[bucket] ?? 0) + 1;
    tally.byStatus[status] = (tally.byStatus[status] ?? 0) + 1;
    tally.seconds += seconds;
    if (error) this.errors.set(error.code, (this.errors.get(error.code) ?? 0) + 1);
  };

  #add(server: string, tool: string): ToolTally {
    const tools = this.servers.get(server) ?? new Map<string, ToolTally>();
    const tally = tools.get(tool) ?? { byStatus: {}, inBucket: BUCKETS.map(() => 0), seconds: 0 };
    this.servers.set(server, tools.set(tool, tally));
    this.#tools++;
    return tally;
  }
}
