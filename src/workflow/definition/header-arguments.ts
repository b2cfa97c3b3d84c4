import { ExactNumber, exactNumber, isPlainObject } from '../../base/exact-json.ts';
import type { Path } from '../../base/source-place.ts';

// The rules of `x-mcp-header`, for our own tools' schemas, the calls that we receive and the calls that we send.

const KEYWORD = 'x-mcp-header';
const SENT_AS_IT_IS = /^(?!=\?base64\?.*\?=$)[!-~](?:[\t -~]*[!-~])?$/;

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

/** For another server's schema, which may also have the keyword where no argument can be read, such as under `items`. */
export function hasValidHeaderArguments(schema: unknown): boolean {
  let valid = JSON.stringify(schema).split(`"${KEYWORD}":`).length - 1 === headerArguments(schema).length;
  checkHeaderArguments(schema, [], () => {
    valid = false;
  });
  return valid;
}

/** The headers to send with a call. */
export function argumentHeaders(declared: readonly HeaderArgument[], args: unknown): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const { names, header } of declared) {
    const value = valueAt(args, names);
    if (value === undefined || (typeof value === 'object' && !(value instanceof ExactNumber))) continue;
    headers[`Mcp-Param-${header}`] = encode(String(value));
  }
  return headers;
}

const declaredBySchema = new WeakMap<object, HeaderArgument[]>();

/** A gateway may have routed or allowed the call by a header, so the body must say the same. Gives what differs. */
export function headerMismatch(schema: object, args: unknown, headers: Record<string, unknown>): string | undefined {
  let declared = declaredBySchema.get(schema);
  if (!declared) {
    declared = headerArguments(schema);
    declaredBySchema.set(schema, declared);
  }
  for (const { names, header } of declared) {
    const value = valueAt(args, names);
    const sent = headers[`mcp-param-${header}`.toLowerCase()];
    if (sent === undefined ? value === undefined || value === null : agrees(decode(String(sent)), value)) continue;
    const fault = sent === undefined ? 'is missing' : 'does not match';
    return `The header Mcp-Param-${header} ${fault}. It must repeat the argument "${names.join('.')}".`;
  }
  return undefined;
}

function valueAt(args: unknown, names: string[]): unknown {
  return names.reduce(
    (outer, name) => (isPlainObject(outer) && Object.hasOwn(outer, name) ? outer[name] : undefined),
    args,
  );
}

function agrees(text: string | undefined, value: unknown): boolean {
  if (typeof value === 'number' || value instanceof ExactNumber)
    return /^-?\d+(\.\d+)?$/.test(text ?? '') && String(exactNumber(text ?? '')) === String(value);
  return (typeof value === 'string' || typeof value === 'boolean') && text === String(value);
}

function encode(text: string): string {
  return SENT_AS_IT_IS.test(text) ? text : `=?base64?${Buffer.from(text).toString('base64')}?=`;
}

/** `undefined` for base64 that is not exact. */
function decode(sent: string): string | undefined {
  const encoded = /^=\?base64\?(.*)\?=$/.exec(sent)?.[1];
  if (encoded === undefined) return sent;
  const text = Buffer.from(encoded, 'base64').toString();
  return Buffer.from(text).toString('base64') === encoded ? text : undefined;
}
