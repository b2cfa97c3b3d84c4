import { ANONYMOUS } from '../access/identity.ts';
import { isShownTo, mayReach } from '../access/rights.ts';
import { matchesGlob, matchesItem, splitReference } from '../base/glob.ts';
import { suggestName } from '../base/nearest-name.ts';
import type { Catalog } from './catalog.ts';
import { isIncluded } from './composition.ts';
import type { LiveServer } from './live-server.ts';

const serversNamed = ({ servers }: Catalog, glob: string): LiveServer[] =>
  [...servers.values()].filter(({ id, access }) => access !== 'admin' && matchesGlob(glob, id));

/** An `include` widens no key, so one that is to use included tools must reach them at their source as well. */
export function withIncluded(catalog: Catalog, patterns: readonly string[]): string[] {
  const all = new Set(patterns);
  // A set's loop also visits what is added during it, which follows includes of includes.
  for (const pattern of all) {
    const [id, glob] = splitReference(pattern);
    for (const include of serversNamed(catalog, id).flatMap(({ settings }) => settings.include ?? [])) {
      for (const needed of partNamed(catalog, include, glob))
        if (![...all].some((held) => matchesGlob(held, needed))) all.add(needed);
    }
  }
  return [...all];
}

/** The part of an `include` line that a glob names, as patterns that reach no further. */
function partNamed({ servers, composition }: Catalog, include: string, glob: string): string[] {
  const [id, included] = splitReference(include);
  if (matchesGlob(glob, included)) return [include];
  const source = servers.get(id);
  return (source ? composition.of(source).index.all : [])
    .filter((entry) => isIncluded(glob, entry) && isIncluded(included, entry))
    .map(({ listing }) => `${id}/${listing.name}`);
}

/** Why a pattern names no tool, resource or prompt at present. `undefined` if it names one. */
function whyUnmatched(catalog: Catalog, pattern: string): string | undefined {
  const [id, glob] = splitReference(pattern);
  const servers = serversNamed(catalog, id);
  if (servers.length === 0) {
    const ids = serversNamed(catalog, '*').map((server) => server.id);
    return `"${pattern}" matches no server. ${suggestName(id, ids)}`.trimEnd();
  }
  const items = servers.flatMap((server) => [
    ...catalog.composition.of(server).index.all.map(({ key, listing }) => ({ key, name: listing.name })),
    ...server.providers
      .flatMap(({ resources, prompts }) => [...resources, ...prompts])
      .filter((item) => isShownTo(ANONYMOUS, item)),
  ]);
  // The whole of a server is a fair thing to name before it has tools, or while its service is away.
  if (glob === '*' || items.some((item) => matchesItem(glob, item))) return undefined;
  const names = items.map(({ name }) => name);
  return `"${pattern}" matches no tool. ${suggestName(glob, names)}`.trimEnd();
}

/** What would keep a key with these patterns from the tools that they seem to name. `missing` are patterns to add. */
export function reviewPatterns(catalog: Catalog, patterns: readonly string[]) {
  const missing = withIncluded(catalog, patterns).filter(
    (pattern) => !patterns.includes(pattern) && !isOpenToAll(catalog, pattern),
  );
  const warnings = patterns.flatMap((pattern) => whyUnmatched(catalog, pattern) ?? []);
  if (missing.length > 0)
    warnings.push(`Some of these tools are included from other servers, so the key also needs ${missing.join(', ')}.`);
  return { warnings, missing };
}

/** Patterns do not hide from a key what a stranger may use. */
function isOpenToAll({ servers, composition }: Catalog, pattern: string): boolean {
  const [id, glob] = splitReference(pattern);
  const server = servers.get(id);
  if (!server || !mayReach(ANONYMOUS, server)) return false;
  return composition.of(server).index.all.every((entry) => !isIncluded(glob, entry) || entry.usableBy(ANONYMOUS));
}
