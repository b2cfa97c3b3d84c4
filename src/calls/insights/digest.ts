import type { CallToolResult } from '@modelcontextprotocol/server';
import { estimateTokens } from '../../base/token-estimate.ts';
import type { ScannedRun } from '../../store/run-digests.ts';
import { hasFailed, type Sighting, sightingsIn, unknownName } from './sightings.ts';

const RUNS_KEPT = 10;
const SAMPLE = { results: 10, characters: 2000 };
/** Of one kind, in one stored digest. Callers choose the subjects, so there could be any number. */
const TALLIES_STORED = 200;

export interface Tally extends Sighting {
  server: string;
  tool: string;
  /** From runs whose payloads only their callers and admins may read. */
  personal?: true;
  count: number;
  /** The latest, oldest first. */
  runs: string[];
}

export class ToolDigest {
  calls = 0;
  errors = 0;
  /** How many results a caller read, and their tokens. */
  results = 0;
  resultTokens = 0;
  readonly callers = new Set<string>();
  /** How many runs took each time, in hundredths of a millisecond to three figures. */
  readonly durations = new Map<number, number>();
  readonly versions = new Map<number, { calls: number; errors: number }>();

  readonly #sample = { characters: 0, tokens: 0 };

  /** Counting tokens is slow, so the first results give a rate for each character, and the rest go by their length. */
  addResult(text: string, shareRead: number): void {
    const sample = this.#sample;
    if (this.results++ < SAMPLE.results || sample.characters === 0) {
      const start = text.slice(0, SAMPLE.characters);
      sample.characters += start.length;
      sample.tokens += estimateTokens(start);
    }
    if (text) this.resultTokens += (text.length * shareRead * sample.tokens) / sample.characters;
  }

  addTime(time: number, count: number): void {
    this.durations.set(time, (this.durations.get(time) ?? 0) + count);
  }

  addCalls(version: number, calls: number, errors: number): void {
    const figures = this.versions.get(version) ?? { calls: 0, errors: 0 };
    figures.calls += calls;
    figures.errors += errors;
    this.versions.set(version, figures);
    this.calls += calls;
    this.errors += errors;
  }
}

interface Stored {
  callers: string[];
  tools: {
    server: string;
    tool: string;
    results: number;
    resultTokens: number;
    /** Places in the list above. */
    callers: number[];
    times: number[];
    counts: number[];
    versions: [version: number, calls: number, errors: number][];
  }[];
  tallies: Tally[];
}

/** What Insights needs of any number of runs. Digests add up, in any order. */
export class Digest {
  readonly servers = new Map<string, Map<string, ToolDigest>>();
  readonly tallies = new Map<string, Tally>();

  /** `resultLimit` is the length past which a result was cut for its caller. The record has all of it. */
  addRun(run: ScannedRun, resultLimit: number): void {
    const { id, server, head, body } = run;
    const method = (body.request as { method?: string } | null | undefined)?.method;
    if (head.debug || (method ?? 'tools/call') !== 'tools/call') return;
    const personal = 'personal' in head && head.personal ? true : undefined;
    const tried = unknownName(run);
    if (tried !== undefined)
      this.addTally({ kind: 'unknown_tool', subject: tried, server, tool: '', personal, count: 1, runs: [id] });
    if (tried === run.tool) return;
    const tool = this.#tool(server, run.tool);
    tool.addCalls(head.version ?? 0, 1, Number(hasFailed(run)));
    tool.callers.add(run.caller_id);
    if (run.duration_ms !== null) tool.addTime(timeOf(run.duration_ms), 1);
    const content = !run.parent && (body.result as CallToolResult | null | undefined)?.content;
    if (Array.isArray(content)) {
      let text = '';
      for (const block of content) text += block.type === 'text' ? block.text : (Object(block).resource?.text ?? '');
      const share = head.resultShortened ? Math.min(1, resultLimit / Buffer.byteLength(text)) : 1;
      tool.addResult(text, share);
    }
    for (const sighting of sightingsIn(run))
      this.addTally({ ...sighting, server, tool: run.tool, personal, count: 1, runs: [id] });
  }

  addTally(tally: Tally): void {
    const key = [tally.kind, tally.server, tally.tool, tally.personal, tally.subject].join('\n');
    const known = this.tallies.get(key);
    if (!known) return void this.tallies.set(key, tally);
    known.count += tally.count;
    const isLater = (tally.runs.at(-1) ?? '') > (known.runs.at(-1) ?? '');
    known.example = isLater ? (tally.example ?? known.example) : (known.example ?? tally.example);
    known.runs = [...known.runs, ...tally.runs].sort().slice(-RUNS_KEPT);
  }

  addStored(json: string): void {
    const { callers, tools, tallies }: Stored = JSON.parse(json);
    for (const stored of tools) {
      const tool = this.#tool(stored.server, stored.tool);
      tool.results += stored.results;
      tool.resultTokens += stored.resultTokens;
      for (const place of stored.callers) tool.callers.add(callers[place] as string);
      for (const [index, time] of stored.times.entries()) tool.addTime(time, stored.counts[index] as number);
      for (const figures of stored.versions) tool.addCalls(...figures);
    }
    for (const tally of tallies) this.addTally(tally);
  }

  toStored(): string {
    const places = new Map<string, number>();
    const placeOf = (caller: string): number => places.get(caller) ?? places.set(caller, places.size).size - 1;
    const tools: Stored['tools'] = [...this.tools()].map(([server, tool, figures]) => ({
      server,
      tool,
      results: figures.results,
      resultTokens: figures.resultTokens,
      callers: [...figures.callers].map(placeOf),
      times: [...figures.durations.keys()],
      counts: [...figures.durations.values()],
      versions: [...figures.versions].map(([version, { calls, errors }]) => [version, calls, errors]),
    }));
    const kept: Record<string, number> = {};
    const tallies = [...this.tallies.values()]
      .sort((a, b) => b.count - a.count)
      .filter(({ kind }) => {
        kept[kind] = (kept[kind] ?? 0) + 1;
        return kept[kind] <= TALLIES_STORED;
      });
    return JSON.stringify({ callers: [...places.keys()], tools, tallies } satisfies Stored);
  }

  *tools(): Generator<[server: string, tool: string, figures: ToolDigest]> {
    for (const [server, tools] of this.servers) for (const [tool, figures] of tools) yield [server, tool, figures];
  }

  #tool(server: string, name: string): ToolDigest {
    let tool = this.servers.get(server)?.get(name);
    if (!tool) {
      tool = new ToolDigest();
      this.servers.set(server, (this.servers.get(server) ?? new Map()).set(name, tool));
    }
    return tool;
  }
}

function timeOf(milliseconds: number): number {
  const hundredths = milliseconds * 100;
  let unit = 1;
  while (hundredths >= unit * 1000) unit *= 10;
  return Math.round(hundredths / unit) * unit;
}
