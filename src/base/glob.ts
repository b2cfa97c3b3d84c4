/** Whether the whole name fits a pattern in which `*` stands for any characters. */
export function matchesGlob(pattern: string, name: string): boolean {
  const [first = '', ...rest] = pattern.split('*');
  const last = rest.pop();
  if (last === undefined) return pattern === name;
  if (!name.startsWith(first)) return false;
  let position = first.length;
  for (const part of rest) {
    const found = name.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return name.length - last.length >= position && name.endsWith(last);
}

export const matchesGlobIgnoringCase = (pattern: string, name: string): boolean =>
  matchesGlob(pattern.toLowerCase(), name.toLowerCase());

/** A tool, a resource or a prompt goes by two names: the one that clients see, and its key in the file. */
interface Named {
  readonly name: string;
  readonly key: string;
  /** A tool that is one request also goes by that, as in `DELETE /orders/*`, since names seldom tell every delete. */
  readonly route?: { method: string; path: string };
}

export const matchesItem = (pattern: string, { name, key, route }: Named): boolean =>
  matchesGlob(pattern, name) ||
  matchesGlob(pattern, key) ||
  (!!route && pattern.startsWith(`${route.method} `) && matchesGlob(pattern, `${route.method} ${route.path}`));

/** Whether a `<server>/<tool>` pattern names this item of this server. */
export function matchesReference(pattern: string, server: string, item: Named): boolean {
  const [servers, items] = splitReference(pattern);
  return matchesGlob(servers, server) && matchesItem(items, item);
}

/** Splits `<server>/<tool>` at its first slash. */
export function splitReference(reference: string): [server: string, tool: string] {
  const slash = reference.indexOf('/');
  return slash < 0 ? [reference, ''] : [reference.slice(0, slash), reference.slice(slash + 1)];
}
