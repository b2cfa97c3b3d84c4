import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { isAbsolute, join, sep } from 'node:path';
import { PatchbayError } from '../../base/errors.ts';
import { envFileName } from '../../base/paths.ts';
import type { Env } from '../../workflow/definition/surroundings.ts';
import { scanEnvFile } from './env-syntax.ts';

export function parseEnvFile(text: string): Record<string, string> {
  if (text.includes('\0'))
    throw new PatchbayError(
      'invalid_definition',
      `${envFileName()} is not UTF-8 text. Save it with the encoding UTF-8.`,
    );
  return Object.fromEntries(scanEnvFile(text).assignments.map(({ name, value }) => [name, value]));
}

/** Names the workspace's variables, without their values, and is committed. */
export const EXAMPLE_FILE = '.env.example';

/** Keeps `.env`, those of other environments and the file in use out of git. */
export function ignoreSecrets(dir: string, envFile = '.env'): void {
  const file = join(dir, '.gitignore');
  const text = existsSync(file) ? readFileSync(file, 'utf8') : '';
  const isCovered = /^\.env(\.|$)/.test(envFile) || envFile.startsWith(`..${sep}`) || isAbsolute(envFile);
  const wanted = ['.env', '.env.*', `!${EXAMPLE_FILE}`, ...(isCovered ? [] : [`/${envFile.replaceAll(sep, '/')}`])];
  const present = text.split('\n').map((line) => line.trim());
  const missing = wanted.filter((line) => !present.includes(line));
  if (missing.length > 0) writeFileSync(file, `${text}${/(^|\n)$/.test(text) ? '' : '\n'}${missing.join('\n')}\n`);
}

/** Adds the names that the text of an example file lacks, with no values. */
export function withNames(text: string, names: string[]): string {
  const listed = parseEnvFile(text);
  const missing = names.filter((name) => !Object.hasOwn(listed, name));
  return withVariables(text, Object.fromEntries(missing.map((name) => [name, ''])));
}

/** Later layers win. An empty variable counts as unset. */
export const layered = (...layers: NodeJS.ProcessEnv[]): Env =>
  Object.fromEntries(layers.flatMap(Object.entries).filter(([, value]) => value));

/** Sets variables in the text of a .env file, leaving every other line as it is. */
export function withVariables(text: string, values: Record<string, string>): string {
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  let updated = text;
  for (const [name, value] of Object.entries(values)) {
    const line = assignment(name, value);
    const earlier = scanEnvFile(updated).assignments.filter((one) => one.name === name);
    for (const { range } of earlier.reverse()) {
      // Without a space, a comment after a quote would become part of a bare value.
      updated = updated.slice(0, range[0]) + line + updated.slice(range[1]).replace(/^#/, ' #');
    }
    if (earlier.length === 0) updated += (/(^|\n)$/.test(updated) ? '' : newline) + line + newline;
  }
  const read = parseEnvFile(updated);
  const lost = Object.keys(values).find((name) => read[name] !== values[name]);
  if (lost === undefined) return updated;
  throw new PatchbayError(
    'invalid_definition',
    `${lost} was not set, because a quote in ${envFileName()} is not closed. Close it.`,
  );
}

function assignment(name: string, value: string): string {
  if (!/^[A-Za-z_]\w*$/.test(name)) {
    throw new PatchbayError('invalid_request', `"${name}" cannot be a variable's name. Use letters, digits and _.`);
  }
  if (value.includes('\0')) throw new PatchbayError('invalid_request', `The value of ${name} is not text.`);
  const quotes = /^[\w.:/@+=-]*$/.test(value) ? [''] : ["'", '"', '`'].filter((quote) => !value.includes(quote));
  const line = quotes
    .map((quote) => `${name}=${quote}${value}${quote}`)
    .find((form) => scanEnvFile(form).assignments[0]?.value === value && !value.endsWith('\\'));
  if (line) return line;
  throw new PatchbayError(
    'invalid_request',
    `The value of ${name} cannot be quoted in a .env file. Set it in the environment.`,
  );
}
