import { rulesOf } from '../access/rights.ts';
import type { AccessRules, GuardedItem } from '../workflow/definition/rule-schema.ts';
import type { LiveServer } from './live-server.ts';

const NONE: readonly AccessRules[] = [];

/** For each server, its items by the name that their runs have; `null` when nothing in it is limited or sensitive. */
const itemsByServer = new WeakMap<LiveServer, Map<string, GuardedItem> | null>();

/** The rules that a run is under: first its server's, then those of its tool, resource or prompt. */
export function rulesOfRun(server: LiveServer | undefined, operation: string): readonly AccessRules[] {
  if (!server) return NONE;
  let items = itemsByServer.get(server);
  if (items === undefined) {
    items = everyRule(server).some((rules) => rules.rateLimit || rules.sensitive) ? itemsOf(server) : null;
    itemsByServer.set(server, items);
  }
  if (!items) return NONE;
  const item = items.get(operation) ?? hostedTool(server, operation) ?? { name: operation, key: operation };
  return [server.settings, ...rulesOf(server, item)];
}

/** Every place in a server that may hold rules. */
export function everyRule(server: LiveServer): AccessRules[] {
  const items = [...itemsOf(server).values()].map((item) => item.settings ?? {});
  return [server.settings, ...Object.values(server.settings.toolRules ?? {}), ...items];
}

/** A hosted service's tools change while it runs, so they are looked up each time. */
const hostedTool = ({ providers }: LiveServer, name: string): GuardedItem | undefined =>
  providers.map(({ tools }) => tools.find((tool) => tool.name === name)).find(Boolean);

function itemsOf({ providers }: LiveServer): Map<string, GuardedItem> {
  const items = new Map<string, GuardedItem>();
  for (const { tools, resources, prompts } of providers) {
    const kinds: Record<string, readonly GuardedItem[]> = { '': tools, 'resources/': resources, 'prompts/': prompts };
    for (const [prefix, list] of Object.entries(kinds))
      for (const item of list) if (item.settings) items.set(prefix + item.name, item);
  }
  return items;
}
