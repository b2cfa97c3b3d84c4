import { valueAt } from '../base/value-paths.ts';
import { builtInKinds, type Kinds } from '../workflow/definition/kinds.ts';
import type { Env } from '../workflow/definition/surroundings.ts';
import { YamlFile } from '../workflow/definition/yaml-file.ts';

/** Words of a command that say how a program is started, and not which one. */
const LAUNCHING = /^(-.*|run|exec|dlx|stdio)$/;

const commandOf = (data: unknown): string[] =>
  ['command', 'script', 'args'].flatMap((key) => valueAt(data, ['service', key]) ?? []).map(String);

function addressesOf(data: unknown, env: Env, kinds: Kinds): string[] {
  const addresses = Object.values(valueAt(data, ['connections']) ?? {}).flatMap((connection) =>
    kinds.connections.map(({ key }) => valueAt(connection, [key])),
  );
  const expanded = (text: unknown): string =>
    String(text).replace(/\$\{\{\s*env\.(\w+).*?\}\}/g, (whole, name) => env[name] || whole);
  return [...addresses, valueAt(data, ['service', 'url'])].filter(Boolean).map((address) => {
    const url = URL.parse(expanded(address));
    return url ? url.host + url.pathname.replace(/\/$/, '') : expanded(address);
  });
}

/** The APIs, databases and services that a file leads to. A new password does not make one another. */
export function upstreamsOf(source: string, env: Env): string[] {
  const { data } = new YamlFile('', source);
  const command = commandOf(data).join(' ');
  return [...addressesOf(data, env, builtInKinds), ...(command ? [command] : [])];
}

/** The same, but a program stays itself under new options, another version or another launcher. */
function placesOf(data: unknown, env: Env, kinds: Kinds): string[] {
  const words = commandOf(data).filter((word) => !LAUNCHING.test(word));
  const program = (words.length > 1 ? words.slice(1) : words).map((word) =>
    word.replace(/(?<=.)(@|==|:)[\w.^~-]+$/, ''),
  );
  const folders = Object.values(valueAt(data, ['resources']) ?? {}).flatMap(
    (entry) => valueAt(entry, ['folder']) ?? [],
  );
  return [...addressesOf(data, env, kinds), ...program, ...folders.map(String)];
}

function namesOf(data: unknown): string[] {
  const items = ['tools', 'resources', 'prompts', 'toolRules'].flatMap((key) =>
    Object.keys(valueAt(data, [key]) ?? {}),
  );
  // A hosted service's tools are not in its file.
  return items.length > 0 ? items : ['name', 'description'].flatMap((key) => valueAt(data, [key]) ?? []).map(String);
}

/**
 * Whether a file's new data is another server: it leads only to new places, and has lost most of its tools. An edit
 * may move a server or rewrite its tools, but hardly does both at once.
 */
export function isAnotherServer(before: unknown, after: unknown, env: Env, kinds: Kinds): boolean {
  const [left, reached] = [placesOf(before, env, kinds), placesOf(after, env, kinds)];
  if (left.length === 0 || reached.length === 0 || reached.some((place) => left.includes(place))) return false;
  const names = namesOf(before);
  const now = new Set([...namesOf(after), valueAt(after, ['name']), valueAt(after, ['description'])]);
  const kept = names.filter((name) => now.has(name));
  return kept.length === 0 || kept.length < names.length / 2;
}
