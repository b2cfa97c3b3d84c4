import type { Identity } from '../../access/identity.ts';
import { MOST_TOOLS_LISTED } from '../../authoring/importers/imported.ts';
import { PatchbayError } from '../../base/errors.ts';
import { matchesReference } from '../../base/glob.ts';
import { discoveryEntries } from '../../catalog/discovery/entries.ts';
import type { PublishedTool } from '../../catalog/endpoint.ts';
import { Endpoint, PublishedTools } from '../../catalog/endpoint.ts';
import { LiveServer } from '../../catalog/live-server.ts';
import { adjust } from '../../catalog/tool-rules.ts';

/** The chat's own searches belong to no server, like a call on /mcp that names none. */
const EVERY_SERVER = new LiveServer({ id: '', settings: { name: 'this workspace' }, providers: [] });

/** Building a search index is worth doing once for each state of the catalogue. */
const searchable = new WeakMap<Endpoint, Endpoint>();
const ordinary = new WeakMap<Endpoint, Endpoint>();
const approvalFree = new WeakMap<Endpoint, { allow: readonly string[]; endpoint: Endpoint }>();

/** A `call_tool` or a `run_script` does nothing itself: it is judged by the tools that it calls. */
export function needsApproval({ listing, server, tool, discovers }: PublishedTool, allow: readonly string[]): boolean {
  if (tool.confirm) return true;
  if (discovers || listing.annotations?.readOnlyHint === true) return false;
  return !allow.some((pattern) => matchesReference(pattern, server.id, tool));
}

/** A model that reads what tools return must not be able to read every record, or to publish. */
export function withoutAdminTools(all: Endpoint): Endpoint {
  let endpoint = ordinary.get(all);
  if (!endpoint) {
    const sources = all.sources.filter(({ access }) => access !== 'admin');
    const entries = all.entries.all.filter(({ server }) => server.access !== 'admin');
    endpoint = new Endpoint(undefined, sources, entries);
    ordinary.set(all, endpoint);
  }
  return endpoint;
}

/** The tools for a dialogue in which nobody can say yes. */
export function withoutApprovals(all: Endpoint, allow: readonly string[]): Endpoint {
  const known = approvalFree.get(all);
  if (known?.allow === allow) return known.endpoint;
  const entries = all.entries.all.filter((entry) => !needsApproval(entry, allow));
  const endpoint = new Endpoint(undefined, all.sources, entries);
  approvalFree.set(all, { allow, endpoint });
  return endpoint;
}

/** The same tools, behind `search_tools` and `call_tool` when this caller has too many to list. */
export function fitForModel(all: Endpoint, identity: Identity): Endpoint {
  if (all.listTools(identity).length <= MOST_TOOLS_LISTED) return all;
  let endpoint = searchable.get(all);
  if (!endpoint) {
    const entries = all.entries.all.filter((entry) => !entry.discovers);
    endpoint = new Endpoint(
      undefined,
      all.sources,
      discoveryEntries(EVERY_SERVER, new PublishedTools(entries), 'search'),
    );
    searchable.set(all, endpoint);
  }
  return endpoint;
}

/** A script's calls are not known beforehand, so each that needs a yes asks for it when it is made. */
export function askingFirst(entry: PublishedTool, allow: readonly string[], canApprove: boolean): PublishedTool {
  if (!needsApproval(entry, allow)) return entry;
  if (!canApprove) throw new PatchbayError('forbidden', "It needs a person's approval, and nobody can give it.");
  return { ...entry, tool: adjust(entry.tool, { confirm: true }) };
}
