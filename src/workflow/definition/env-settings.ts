import type { z } from 'zod';
import { credentialsIn } from '../../base/credentials.ts';
import { PatchbayError } from '../../base/errors.ts';
import { isPlainObject } from '../../base/exact-json.ts';
import { envFileName } from '../../base/paths.ts';
import type { Path } from '../../base/source-place.ts';
import { compileValue, hasExpression, loadSandbox } from '../expression/template.ts';
import { formatProblem } from './problems.ts';
import { checkShape } from './shape-problems.ts';
import type { Surroundings } from './surroundings.ts';
import type { YamlFile } from './yaml-file.ts';

/** A variable that a file reads. */
export interface EnvUse {
  name: string;
  path: Path;
  /** A `??` supplies a value when it is unset. */
  optional: boolean;
}

/** Settings that may read `env`: a connection, a service, or patchbay.yaml. */
export interface EnvSettings<Settings> {
  uses: EnvUse[];
  /** Has the secrets among its variables masked from now on. A file that is only checked must not change what records show. */
  maskVariables(): void;
  /** Throws `missing_env` for an unset variable, so that only the calls that need it fail. */
  resolve(): Settings;
}

const ONLY_ENV = new Set(['env']);

export async function compileEnvSettings<Settings>(
  schema: z.ZodType<Settings>,
  raw: unknown,
  path: Path,
  file: YamlFile,
  { env, limits, secrets }: Surroundings,
): Promise<EnvSettings<Settings>> {
  checkShape(schema, raw, path, (place, message, remedy) => {
    const decidedLater = !message.startsWith('Unknown key') && isExpressionAt(raw, place.slice(path.length));
    if (!decidedLater) file.report(place, message, remedy);
  });
  const uses: EnvUse[] = [];
  let needsSandbox = false;
  const evaluate = compileValue(raw, {
    path,
    names: ONLY_ENV,
    limits,
    report: file.report,
    onReference: (_env, name, place, optional) => uses.push({ name, path: place, optional }),
    onSandboxNeeded: () => {
      needsSandbox = true;
    },
  });
  if (needsSandbox) await loadSandbox(limits);
  // Only the variables that the file spells out are in scope, so each one that can be read is also masked.
  const visible: Record<string, string> = {};
  for (const { name } of uses) {
    if (Object.hasOwn(env, name)) visible[name] = env[name] as string;
  }
  const maskVariables = (): void => {
    for (const { name, path: place } of uses) {
      const names = [name, nameAt(raw, place.slice(path.length))];
      for (const secret of credentialsIn(visible[name] ?? '', names, true))
        secrets.add(secret, `[secret ${name}]`, file.name);
    }
  };
  const resolve = (): Settings => {
    maskVariables();
    const values = evaluate({ env: visible });
    for (const [place, text] of textsIn(values)) {
      const option = /^--?[\w-]+=/.exec(text)?.[0];
      const names = [option ?? nameAt(values, place)];
      for (const secret of credentialsIn(text.slice(option?.length), names, false))
        secrets.add(secret, undefined, file.name);
    }
    return checkShape(schema, values, path, (place, message, remedy) => {
      const problem = file.problemAt('error', place, message, `${remedy} Its value may come from ${envFileName()}.`);
      throw new PatchbayError('invalid_definition', secrets.mask(formatProblem(problem)));
    }) as Settings;
  };
  return { uses, maskVariables, resolve };
}

function textsIn(value: unknown, path: Path = []): [Path, string][] {
  if (typeof value === 'string') return [[path, value]];
  if (Array.isArray(value)) return value.flatMap((item, index) => textsIn(item, [...path, index]));
  return isPlainObject(value) ? Object.entries(value).flatMap(([key, inner]) => textsIn(inner, [...path, key])) : [];
}

/** What a setting is called: its key or, among a command's arguments, the option before it. */
function nameAt(settings: unknown, path: Path): string {
  const last = path.at(-1);
  if (typeof last !== 'number') return last ?? '';
  const before = String(valueAt(settings, [...path.slice(0, -1), last - 1]));
  return /^--?[\w-]+$/.test(before) ? before : '';
}

function valueAt(settings: unknown, path: Path): unknown {
  let value = settings;
  for (const segment of path) {
    value = isPlainObject(value) || Array.isArray(value) ? Reflect.get(value, segment) : undefined;
  }
  return value;
}

function isExpressionAt(raw: unknown, path: Path): boolean {
  const value = valueAt(raw, path);
  return typeof value === 'string' && hasExpression(value);
}
