import { messageOf } from '../../../base/errors.ts';
import { isPlainObject, type PlainObject } from '../../../base/exact-json.ts';
import { safeNames } from '../../../base/safe-names.ts';
import type { Imported } from '../imported.ts';
import { listOf, objectOf, textOf, textsOf } from './loose.ts';
import { lookUp, resolved } from './references.ts';
import { upgradeOperation } from './swagger.ts';

const METHODS = new Set(['get', 'put', 'post', 'delete', 'options', 'head', 'patch', 'trace', 'query']);

export interface Operation {
  /** The tool's name. It does not depend on which operations are chosen. */
  name: string;
  method: string;
  path: string;
  tags: string[];
  written: PlainObject;
  pathItem: PlainObject;
}

/** An operation in the terms of OpenAPI 3, with its references followed. */
export interface OperationDetails {
  parameters: PlainObject[];
  requestBody: PlainObject | undefined;
  /** The media types of its successful replies. */
  produces: string[];
  /** Those replies. */
  replies: PlainObject[];
}

export function listOperations(root: PlainObject, skipped: Imported['skipped']): Operation[] {
  const found: Omit<Operation, 'name'>[] = [];
  for (const [path, raw] of Object.entries(objectOf(root.paths))) {
    if (path.startsWith('x-')) continue;
    try {
      const pathItem = resolved(root, raw);
      for (const [key, written] of Object.entries(pathItem)) {
        if (!METHODS.has(key.toLowerCase()) || !isPlainObject(written)) continue;
        found.push({ method: key.toUpperCase(), path, tags: textsOf(written.tags), written, pathItem });
      }
      for (const method of Object.keys(objectOf(pathItem.additionalOperations))) {
        skipped.push({ what: `${method} ${path}`, reason: 'The http step does not send this method.' });
      }
    } catch (error) {
      skipped.push({ what: path, reason: messageOf(error) });
    }
  }
  const wanted = found.map(({ written, method, path }) => textOf(written.operationId) || spelledOut(method, path));
  const uses = new Map<string, number>();
  for (const name of wanted) uses.set(name, (uses.get(name) ?? 0) + 1);
  const names = safeNames(
    found.map(({ method, path }, index) => {
      const name = wanted[index] ?? '';
      if (uses.get(name) === 1) return name;
      return `${name === spelledOut(method, path) ? '' : name} ${method} ${path}`;
    }),
  );
  return found.map((operation, index) => ({ ...operation, name: names[index] ?? '' }));
}

/** `GET /pets/{id}` gives `get_pets_by_id`. */
function spelledOut(method: string, path: string): string {
  const words = path.replace(/\{([^{}]*)\}/g, ' by $1 ').match(/[\p{L}\p{N}]+/gu) ?? ['root'];
  return [method.toLowerCase(), ...words].join('_');
}

export function detailsOf(root: PlainObject, { written, pathItem }: Operation): OperationDetails {
  // An operation's own parameter replaces its path's one of the same name and place.
  const byPlace = new Map<string, PlainObject>();
  for (const raw of [...listOf(pathItem.parameters), ...listOf(written.parameters)]) {
    const parameter = resolved(root, raw);
    const name = textOf(parameter.name);
    const place = textOf(parameter.in).toLowerCase() || 'query';
    if (name || place === 'body') {
      byPlace.set(`${place} ${place === 'header' ? name.toLowerCase() : name}`, { ...parameter, name, in: place });
    }
  }
  // Swagger's forms turn up in OpenAPI 3 documents too, so every operation goes through the upgrade.
  const upgraded = upgradeOperation(root, written, [...byPlace.values()]);
  const replies = Object.entries(objectOf(written.responses))
    .filter(([status]) => status.startsWith('2'))
    .map(([, reply]) => objectOf(lookUp(root, textOf(objectOf(reply).$ref)) ?? reply));
  return {
    parameters: upgraded.parameters,
    requestBody: written.requestBody ? resolved(root, written.requestBody) : upgraded.requestBody,
    produces: [
      ...textsOf(written.produces ?? root.produces),
      ...replies.flatMap(({ content }) => Object.keys(objectOf(content))),
    ],
    replies,
  };
}
