import { PatchbayError } from '../../../base/errors.ts';
import { isPlainObject, type PlainObject } from '../../../base/exact-json.ts';
import { resolvePointer } from '../../../workflow/definition/json-schema-check.ts';
import { objectOf } from './loose.ts';

const LONGEST_CHAIN = 50;

/** Stands in for the contents of a file that could not be read, and holds the reason. */
export const UNREAD = 'x-patchbay-unread';

export function lookUp(root: PlainObject, reference: string): unknown {
  return reference.startsWith('#/') ? resolvePointer(root, reference) : undefined;
}

/** A parameter, body, path item or the like, with its `$ref` followed. */
export function resolved(root: PlainObject, value: unknown): PlainObject {
  let current = objectOf(value);
  for (let hop = 0; typeof current.$ref === 'string'; hop++) {
    const { $ref, ...beside } = current;
    const target = lookUp(root, $ref);
    if (!isPlainObject(target) || hop > LONGEST_CHAIN) {
      const fault = isPlainObject(target) ? 'which refers back to itself' : 'which is not in the document';
      throw new PatchbayError('invalid_request', `It refers to ${$ref}, ${fault}.`);
    }
    current = { ...target, ...beside };
  }
  if (UNREAD in current) throw new PatchbayError('invalid_request', String(current[UNREAD]));
  return current;
}
