import { isPlainObject, type PlainObject } from '../base/exact-json.ts';
import type { ServiceConnection } from './connection.ts';
import { rpcCodeOf } from './transport.ts';

const MOST = { pages: 1000, entries: 100_000 };
const METHOD_NOT_FOUND = -32601;

const LISTS = {
  tools: { method: 'tools/list', capability: 'tools', key: 'name' },
  prompts: { method: 'prompts/list', capability: 'prompts', key: 'name' },
  resources: { method: 'resources/list', capability: 'resources', key: 'uri' },
  resourceTemplates: { method: 'resources/templates/list', capability: 'resources', key: 'uriTemplate' },
} as const;

export type ListName = keyof typeof LISTS;

export interface List {
  entries: PlainObject[];
  /** What was odd about it. Whatever could be read is in `entries` all the same. */
  faults: string[];
}

/** Reads every page of a list, and comes to an end whatever the service does. */
export async function readList(connection: ServiceConnection, name: ListName, timeoutMs: number): Promise<List> {
  const { method, capability, key } = LISTS[name];
  const entries = new Map<string, PlainObject>();
  const faults = new Set<string>();
  const cursors = new Set<unknown>();
  let cursor: unknown;
  for (let pages = 1; connection.capabilities[capability]; pages++) {
    const page = await connection.ask(method, pages > 1 ? { cursor } : {}, timeoutMs).catch((error): PlainObject => {
      if (rpcCodeOf(error) === undefined) throw error;
      // Many servers that have resources have no method for templates.
      if (rpcCodeOf(error) !== METHOD_NOT_FOUND || name === 'tools')
        faults.add(`Page ${pages} of ${method} failed: ${error.message}`);
      return { [name]: [] };
    });
    const known = entries.size;
    const listed = page[name] ?? [];
    for (const entry of Array.isArray(listed) ? listed : [listed]) {
      const id = isPlainObject(entry) ? entry[key] : undefined;
      if (typeof id !== 'string') faults.add(`An entry of ${method} has no "${key}", and was left out.`);
      else if (!entries.has(id)) entries.set(id, entry);
    }
    cursor = page.nextCursor ?? undefined;
    // A cursor is opaque: it may be empty, or the same each time, for as long as it leads to something new.
    const stuck = entries.size === known && cursors.has(cursor);
    if (cursor === undefined || (stuck && cursor === '')) break;
    if (stuck || pages >= MOST.pages || entries.size >= MOST.entries) {
      faults.add(`The pages of ${method} ${stuck ? 'go round in a circle' : 'do not end'}; ${pages} were read.`);
      break;
    }
    cursors.add(cursor);
  }
  return { entries: [...entries.values()], faults: [...faults] };
}
