import { PatchbayError } from '../../../base/errors.ts';
import { isPlainObject, type PlainObject, writeJson } from '../../../base/exact-json.ts';
import { styleOf } from '../../connections/http/parameter-styles.ts';
import { isFile } from '../../connections/http/request-body.ts';
import type { StepBuilder } from '../../engine/step-kind.ts';
import { compileValue } from '../../expression/template.ts';
import { argumentIn, argumentsOf } from './argument-names.ts';
import type { Completion } from './request-input.ts';
import type { Settings } from './settings.ts';

export type BodyFields = NonNullable<Settings['bodyFields']>;
export type BodyVariant = NonNullable<BodyFields['variants']>[number];

const namesOf = ({ required = [], optional = [] }: BodyVariant): string[] => [...required, ...optional];

/** Checks what an input schema cannot: model APIs refuse one that has choices at its top. */
export function compileBodyFields(settings: Settings, build: StepBuilder): Completion | undefined {
  if (!settings.bodyFields) return undefined;
  const { optional, others, variants } = settings.bodyFields;
  const key = (['json', 'form', 'multipart'] as const).find((one) => isPlainObject(settings[one]));
  if (!key) {
    build.problem(['bodyFields'], 'The body lists no fields.', 'List them under "json", "form" or "multipart".');
    return undefined;
  }
  const listed = settings[key] as PlainObject;
  const args = new Map(argumentsOf(listed));
  const shown = (name: string): string => `"${args.get(name) ?? name}"`;
  const evaluateOthers = others === undefined ? undefined : compileValue(others, build.site('bodyFields', 'others'));
  const varying = new Set(variants?.flatMap(namesOf));

  function withOthers(fields: PlainObject, more: unknown): PlainObject {
    const setting = `"${argumentIn(others) ?? 'others'}"`;
    if (more === undefined || more === null) return fields;
    if (!isPlainObject(more)) throw new PatchbayError('invalid_arguments', `${setting} must be an object.`);
    const known = Object.keys(more).find((name) => Object.hasOwn(listed, name));
    if (known === undefined) return { ...fields, ...more };
    throw new PatchbayError('invalid_arguments', `${setting} cannot hold "${known}". Give it as ${shown(known)}.`);
  }

  function faultsOf(variant: BodyVariant, fields: PlainObject): string[] {
    const own = namesOf(variant);
    const given = Object.keys(fields);
    const wrong = Object.entries(variant.when ?? {}).filter(
      ([name, values]) => given.includes(name) && !values.some((one) => writeJson(one) === writeJson(fields[name])),
    );
    return [
      ...wrong.map(([name, values]) => `set ${shown(name)} to ${values.map((one) => writeJson(one)).join(' or ')}`),
      ...(variant.required ?? []).filter((name) => !given.includes(name)).map((name) => `give ${shown(name)}`),
      ...given.filter((name) => varying.has(name) && !own.includes(name)).map((name) => `leave out ${shown(name)}`),
    ];
  }

  function choose(all: BodyVariant[], fields: PlainObject): BodyVariant {
    const hasFile = Object.entries(fields).some(
      ([name, value]) => styleOf(settings.styles?.multipart, name).style === 'file' && [value].flat().some(isFile),
    );
    const usable = hasFile && key !== 'multipart' ? all.filter(({ multipart }) => multipart) : all;
    const faults = usable.map((variant) => faultsOf(variant, fields));
    const fitting = usable[faults.findIndex(({ length }) => length === 0)];
    if (fitting) return fitting;
    const remedies = new Set(faults.sort((a, b) => a.length - b.length).map((one) => one.join(' and ')));
    const message = `These arguments do not make a whole request: ${[...remedies].slice(0, 4).join('; or ')}.`;
    throw new PatchbayError('invalid_arguments', message);
  }

  return (request, scope) => {
    const fields = withOthers(request[key] as PlainObject, evaluateOthers?.(scope));
    request[key] = undefined;
    if (optional && Object.keys(fields).length === 0) return;
    request[variants && choose(variants, fields).multipart ? 'multipart' : key] = fields;
  };
}
