import type { PlainObject } from '../../../../src/base/exact-json.ts';
import type { Path } from '../../../../src/base/source-place.ts';
import { type TriggerKind, triggerKindsIn } from '../../../../src/workflow/definition/trigger-kinds.ts';
import { asMap } from '../forms/schema-shapes.ts';

/** An entry under `triggers`, as it is written. */
export interface TriggerOutline {
  name: string;
  path: Path;
  kind: TriggerKind;
  value: PlainObject;
}

export const triggersIn = (data: PlainObject): TriggerOutline[] =>
  Object.entries(asMap(data.triggers)).map(([name, entry]) => {
    const value = asMap(entry);
    return { name, path: ['triggers', name], kind: triggerKindsIn(value)[0] ?? 'schedule', value };
  });
