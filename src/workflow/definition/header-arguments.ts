import { isPlainObject } from '../../base/plain-object.ts';
import type { Path } from '../../base/source-place.ts';

const KEYWORD = 'x-mcp-header';

/** An argument that clients repeat in an `Mcp-Param-<header>` header, for gateways to route by. */
export interface HeaderArgument {
  names: string[];
  header: unknown;
  type: unknown;
}

export function headerArguments(schema: unknown, names: string[] = []): HeaderArgument[] {
  if (!isPlainObject(schema)) return [];
  const inner = Object.entries(isPlainObject(schema.properties) ? schema.properties : {}).flatMap(([name, property]) =>
    headerArguments(property, [...names, name]),
  );
  return KEYWORD in schema && names.length > 0
    ? [{ names, header: schema[KEYWORD], type: schema.type }, ...inner]
    : inner;
}

/** Clients silently leave out a tool that breaks one of these rules. */
export function checkHeaderArguments(
  schema: unknown,
  path: Path,
  report: (path: Path, message: string, remedy: string) => void,
): void {
  const taken = new Set<string>();
  for (const { names, header, type } of headerArguments(schema)) {
    const place = [...path, ...names.flatMap((name) => ['properties', name]), KEYWORD];
    const name = String(header).toLowerCase();
    if (typeof header !== 'string' || !/^[\w!#$%&'*+.^`|~-]+$/.test(header))
      report(place, `"${header}" cannot be the name of a header.`, 'Use letters, digits and "-".');
    else if (type !== 'string' && type !== 'integer' && type !== 'boolean')
      report(place, 'Only a string, an integer or a boolean can go in a header.', `Remove "${KEYWORD}".`);
    else if (taken.has(name)) report(place, `Another argument has the header "${header}".`, 'Rename one of them.');
    taken.add(name);
  }
}
