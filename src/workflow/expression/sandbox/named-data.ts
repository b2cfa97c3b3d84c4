import { isPlainObject, type PlainObject } from '../../../base/exact-json.ts';
import { isPayload, JsonText, lazilyParsed, unparsed } from '../../../base/json-text.ts';
import type { Reference } from '../references.ts';
import type { Evaluate } from '../types.ts';

interface Selection {
  whole: boolean;
  members: Map<string, Selection>;
}

/** Copying data into the sandbox is most of its cost, so only the parts that the source names go in. */
export function namedData(references: Reference[]): { names: string[]; pick: Evaluate<PlainObject> } {
  const top: Selection = { whole: false, members: new Map() };
  for (const { root, members } of references) {
    let selection = top;
    for (const key of [root.name, ...members]) {
      const inner = selection.members.get(key) ?? { whole: false, members: new Map() };
      selection.members.set(key, inner);
      selection = inner;
    }
    selection.whole = true;
  }
  const selections = [...top.members];
  return {
    names: [...top.members.keys()],
    pick: (scope) => Object.fromEntries(selections.map(([name, inner]) => [name, select(scope[name], inner) ?? null])),
  };
}

function select(given: unknown, { whole, members }: Selection): unknown {
  // Text goes in as it is, so only the sandbox parses it.
  if (whole && given instanceof JsonText) return given;
  const value = unparsed(isPayload(given) ? given.value : given);
  if (!isPlainObject(value)) return value;
  // A copy, because the run goes on adding to `steps` after this has been recorded.
  if (whole) return lazilyParsed({ ...value });
  const present = [...members].filter(([key]) => Object.hasOwn(value, key));
  return lazilyParsed(Object.fromEntries(present.map(([key, inner]) => [key, select(value[key], inner)])));
}
