import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'dotenv';
import { PatchbayError } from '../base/errors.ts';
import type { Env } from '../definition/surroundings.ts';

export function parseEnvFile(text: string): Record<string, string> {
  if (text.includes('\0'))
    throw new PatchbayError('invalid_definition', '.env is not UTF-8 text. Save it with the encoding UTF-8.');
  return parse(text);
}

/** Keeps `.env` out of git. */
export function ignoreSecrets(dir: string): void {
  const file = join(dir, '.gitignore');
  const text = existsSync(file) ? readFileSync(file, 'utf8') : '';
  if (!/^\/?\.env\*?\s*$/m.test(text))
    writeFileSync(file, `${text}${text === '' || text.endsWith('\n') ? '' : '\n'}.env\n`);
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
    const wanted = JSON.stringify({ ...parse(updated), [name]: value });
    const oneLine = new RegExp(`^[ \\t]*(export[ \\t]+)?${name}[ \\t]*=(?![ \\t]*(["'\`])(?!.*\\2)).*$`, 'gm');
    const replaced = updated.replace(oneLine, () => line);
    // A value that spans lines is left in place: the last assignment wins.
    const separator = updated === '' || updated.endsWith('\n') ? '' : newline;
    updated = JSON.stringify(parse(replaced)) === wanted ? replaced : updated + separator + line + newline;
  }
  return updated;
}

function assignment(name: string, value: string): string {
  if (!/^[A-Za-z_]\w*$/.test(name)) {
    throw new PatchbayError('invalid_request', `"${name}" cannot be a variable's name. Use letters, digits and _.`);
  }
  const quotes = /^[\w.:/@+=-]*$/.test(value) ? [''] : ["'", '"', '`'].filter((quote) => !value.includes(quote));
  const line = quotes
    .map((quote) => `${name}=${quote}${value}${quote}`)
    .find((form) => parse(form)[name] === value && !value.endsWith('\\'));
  if (line) return line;
  throw new PatchbayError(
    'invalid_request',
    `The value of ${name} cannot be quoted in a .env file. Set it in the environment.`,
  );
}
