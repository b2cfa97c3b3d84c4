import { hasRole, type Identity } from '../../access/identity.ts';
import { PatchbayError } from '../../base/errors.ts';
import { estimateTokens, roughly } from '../../base/token-estimate.ts';
import type { Catalog } from '../../catalog/catalog.ts';
import type { PublishedTool } from '../../catalog/endpoint.ts';
import { firstIdAt } from '../../store/run-id.ts';
import { ToolDigest } from './digest.ts';
import { type DigestSources, digestBetween } from './digests.ts';
import { findingsOf } from './findings.ts';
import type { Insights, ToolFigures } from './types.ts';

const DEFAULT_PERIOD_MS = 7 * 86_400_000;
/** How long it reads records that have not been summed up, which leaves time to answer within a second. */
const READING_MS = 400;

export interface InsightsQuery {
  /** Milliseconds since 1970. Both ends count. */
  since?: number;
  until?: number;
  server?: string;
  tool?: string;
  /** Reads every record, however long that takes. */
  whole?: boolean;
}

export async function reportInsights(
  sources: DigestSources & { catalog: Catalog },
  { until = Date.now(), since = until - DEFAULT_PERIOD_MS, server, tool, whole }: InsightsQuery,
  viewer: Identity,
  readsUntil = performance.now() + READING_MS,
): Promise<Insights> {
  if (since > until)
    throw new PatchbayError('invalid_request', 'The period ends before it begins. Swap the two times.');
  const deadline = whole ? Number.POSITIVE_INFINITY : readsUntil;
  const { digest, read, unread } = await digestBetween(sources, firstIdAt(since), firstIdAt(until + 1), deadline);
  const isWanted = (id: string, name: string): boolean => (!server || id === server) && (!tool || name === tool);
  for (const [key, tally] of digest.tallies) if (!isWanted(tally.server, tally.tool)) digest.tallies.delete(key);
  for (const [id, name] of digest.tools()) if (!isWanted(id, name)) digest.servers.get(id)?.delete(name);

  const { catalog } = sources;
  const tools = [...digest.tools()].map(([id, name, figures]) =>
    figuresOf(id, name, figures, entryOf(catalog, id, name)),
  );
  // Only the whole period shows that a tool was never called.
  for (const entry of unread > 0 ? [] : offeredTools(catalog)) {
    const [id, name] = [entry.server.id, entry.tool.name];
    if (isWanted(id, name) && !digest.servers.get(id)?.has(name))
      tools.push(figuresOf(id, name, new ToolDigest(), entry));
  }
  tools.sort((a, b) => b.calls - a.calls || (b.descriptionTokens ?? 0) - (a.descriptionTokens ?? 0));

  const totals = { calls: 0, errors: 0, resultTokens: 0 };
  const callers = new Set<string>();
  for (const [, , figures] of digest.tools()) {
    for (const name of ['calls', 'errors', 'resultTokens'] as const) totals[name] += figures[name];
    for (const caller of figures.callers) callers.add(caller);
  }
  return {
    since: new Date(since).toISOString(),
    until: new Date(until).toISOString(),
    ...(unread > 0 && { partial: { read, records: read + unread } }),
    totals: { ...totals, callers: callers.size, resultTokens: roughly(totals.resultTokens) },
    tools,
    ...findingsOf(digest, tools, catalog, hasRole(viewer, 'admin')),
  };
}

/** Each server's own tools that some client could call. */
function offeredTools({ servers, composition }: Catalog): PublishedTool[] {
  return [...servers.values()]
    .filter(({ access, settings }) => access !== 'admin' && !settings.disabled)
    .flatMap((server) => composition.of(server).index.all.filter((entry) => entry.server === server && !entry.hidden));
}

/** The address also has the tools that Patchbay adds, such as `search_tools`. */
function entryOf(catalog: Catalog, id: string, name: string): PublishedTool | undefined {
  return catalog.endpoint(id)?.entries.find(name);
}

function figuresOf(server: string, tool: string, digest: ToolDigest, entry: PublishedTool | undefined): ToolFigures {
  const { calls, errors, results, resultTokens, callers, durations } = digest;
  const { name, description, inputSchema } = entry?.listing ?? {};
  const times = [...durations].sort(([a], [b]) => a - b);
  return {
    server,
    tool,
    calls,
    callers: callers.size,
    errors,
    errorRate: calls && errors / calls,
    p50Ms: percentile(times, 50),
    p95Ms: percentile(times, 95),
    descriptionTokens: entry ? roughly(estimateTokens(JSON.stringify({ name, description, inputSchema }))) : null,
    resultTokens: roughly(resultTokens),
    meanResultTokens: results > 0 ? roughly(resultTokens / results) : null,
  };
}

/** By nearest rank: the shortest time that this share of the runs did not exceed. */
function percentile(times: [hundredths: number, count: number][], percent: number): number | null {
  let left = Math.ceil((times.reduce((sum, [, count]) => sum + count, 0) * percent) / 100);
  for (const [hundredths, count] of times) {
    left -= count;
    if (left <= 0) return hundredths / 100;
  }
  return null;
}
