import type { PlainObject } from '../../../base/exact-json.ts';
import { valueAt } from '../../../base/value-paths.ts';
import { escapeTemplate } from '../../../workflow/expression/template.ts';
import type { Entry } from './client-file.ts';

// Lists that stand outside a server's own entry: Gemini CLI's, in its present and earlier names, and Claude Code's.
const ONLY_SERVERS = ['mcp.allowed', 'allowMCPServers'];
const NOT_SERVERS = ['mcp.excluded', 'excludeMCPServers', 'disabledMcpServers', 'disabledMcpjsonServers'];
const NOT_TOOLS = ['tools.exclude', 'excludeTools', 'permissions.deny'];

function listsAt(around: PlainObject[], places: string[]): string[][] {
  const found = [...new Set(around)].flatMap((map) => places.map((place) => valueAt(map, place.split('.'))));
  return found.filter(Array.isArray).map((list) => list.map(String));
}

export function isSwitchedOff(name: string, entry: Entry, around: PlainObject[]): boolean {
  return (
    !!entry.disabled ||
    entry.isActive === false ||
    entry.enabled === false ||
    listsAt(around, ONLY_SERVERS).some((names) => names.length > 0 && !names.includes(name)) ||
    listsAt(around, NOT_SERVERS).some((names) => names.includes(name)) ||
    listsAt(around, NOT_TOOLS).some((names) => names.includes(`mcp__${name}`))
  );
}

/** The service's `includeTools` and `excludeTools`. */
export function toolLists(name: string, entry: Entry, around: PlainObject[]): PlainObject {
  const prefixes = [`mcp__${name}__`, `mcp_${name}_`, `${name}__`];
  const blockedOutside = listsAt(around, NOT_TOOLS)
    .flat()
    .flatMap((tool) => {
      const prefix = prefixes.find((one) => tool.startsWith(one));
      if (prefix) return tool.slice(prefix.length);
      // A name with no server's prefix is blocked on every server.
      return /^(?!mcp_)(?!.*__)[a-z][\w.-]*$/.test(tool) ? tool : [];
    });
  const included = entry.includeTools ?? entry.enabledTools ?? entry.enabled_tools ?? entry.tools;
  const excluded = [entry.excludeTools, entry.disabledTools, entry.disabled_tools, blockedOutside].flatMap(
    (list) => list ?? [],
  );
  // Gemini CLI takes a name with arguments after it.
  const written = (tools: string[]) => [...new Set(tools.map((tool) => escapeTemplate(tool.replace(/\(.*$/s, ''))))];
  return {
    includeTools: included && !included.includes('*') ? written(included) : undefined,
    excludeTools: excluded.length > 0 ? written(excluded) : undefined,
  };
}
