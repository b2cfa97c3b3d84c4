import { PatchbayError } from '../../../base/errors.ts';
import { isPlainObject, type PlainObject } from '../../../base/exact-json.ts';
import { suggestName } from '../../../base/nearest-name.ts';
import { styledText, styleOf } from '../../connections/http/parameter-styles.ts';
import { encodeValue } from '../../connections/http/percent-encoding.ts';
import { type BodyValues, FILE_KEYS } from '../../connections/http/request-body.ts';
import type { StepBuilder } from '../../engine/step-kind.ts';
import { compileParts, compileValue } from '../../expression/template.ts';
import type { Evaluate, Scope } from '../../expression/types.ts';
import { type AddressPart, choosesHost, compilePath, compileUrl } from './address-template.ts';
import { compileBodyFields } from './body-fields.ts';
import { checkGraphql } from './graphql.ts';
import { compileNextPage } from './next-page.ts';
import type { Settings } from './settings.ts';

/** A request as the record shows it. The connection's address and credentials are added only when it is sent. */
export interface RequestInput extends BodyValues {
  connection: string | undefined;
  method: string;
  path?: string;
  url?: string;
  query?: PlainObject;
  headers?: PlainObject;
  cookies?: PlainObject;
}

/** Changes a request once its settings are evaluated. */
export type Completion = (request: RequestInput, scope: Scope) => void;

const BODIES = ['json', 'form', 'multipart', 'body', 'graphql'] as const;
const CONTENT_KEY = /^(text|contents?|data|body|value|file|path)$/;
const MAPS = ['query', 'headers', 'cookies', 'form', 'multipart'] as const;

export function compileRequest(settings: Settings, build: StepBuilder) {
  const bodies = BODIES.filter((key) => settings[key] !== undefined);
  if (bodies[1])
    build.problem([bodies[1]], `A request has one body, but this has ${bodies.join(' and ')}.`, 'Keep one.');
  checkAddress(settings, build);
  checkFiles(settings, build);

  const { connection, method = bodies.length > 0 ? 'POST' : 'GET' } = settings;
  const addressKey = settings.url === undefined ? 'path' : 'url';
  const parts = addressParts(addressKey, settings, build);
  const fields: [keyof RequestInput, Evaluate][] = [
    [addressKey, addressKey === 'url' ? compileUrl(parts) : compilePath(parts)],
  ];
  for (const key of MAPS) if (settings[key] !== undefined) fields.push([key, compileMap(key, settings[key], build)]);
  for (const key of ['json', 'body'] as const) {
    if (settings[key] !== undefined) fields.push([key, compileValue(settings[key], build.site(key))]);
  }
  if (settings.graphql) {
    const { variables = {}, ...document } = settings.graphql;
    checkGraphql(settings.graphql, method, build);
    const evaluateVariables = compileMap('variables', variables, build, ['graphql', 'variables']);
    fields.push(['json', (scope) => ({ ...document, variables: evaluateVariables(scope) })]);
  }
  const completions = [compileBodyFields(settings, build), compileNextPage(settings, build)].filter((one) => !!one);
  const input: Evaluate<RequestInput> = (scope) => {
    const request: PlainObject = { connection, method };
    for (const [key, evaluate] of fields) request[key] = evaluate(scope);
    for (const complete of completions) complete(request as unknown as RequestInput, scope);
    return request as unknown as RequestInput;
  };
  return { method, input, choosesHost: connection === undefined && choosesHost(parts) };
}

function checkAddress({ connection, path, url }: Settings, build: StepBuilder): void {
  if (path !== undefined && url !== undefined) {
    build.problem(['url'], 'The step has both "path" and "url".', 'Keep one.');
  } else if (connection === undefined && url === undefined) {
    build.problem([], 'The step has no address.', 'Give it "connection" and "path", or "url".');
  } else if (path !== undefined && /^https?:\/\//i.test(path)) {
    build.problem(['path'], '"path" holds a whole address.', 'Use "url", or keep only the part after the host.');
  } else if (connection === undefined && !/^(https?:\/\/|\$\{\{)/i.test(url ?? '')) {
    build.problem(['url'], '"url" is not an HTTP address.', 'Start it with https:// or http://.');
  }
}

/** A file with a wrong key would go out as a JSON field, and nothing would be uploaded. */
function checkFiles({ multipart, styles }: Settings, build: StepBuilder): void {
  for (const [name, value] of Object.entries(isPlainObject(multipart) ? multipart : {})) {
    if (styleOf(styles?.multipart, name).style) continue;
    for (const keys of [value].flat().filter(isPlainObject).map(Object.keys)) {
      const named = keys.some((key) => /^file_?name$/i.test(key));
      const meantAsFile = keys.includes('base64') || (named && keys.some((key) => CONTENT_KEY.test(key)));
      const wrong = meantAsFile && keys.find((key) => !FILE_KEYS.has(key));
      if (!wrong) continue;
      const remedy = `Write it as { filename, mediaType, text or base64 }. To send it as JSON, add "styles: { multipart: { ${name}: json } }".`;
      build.problem(['multipart', name], `The file "${name}" cannot have "${wrong}".`, remedy);
    }
  }
}

function addressParts(key: 'path' | 'url', settings: Settings, build: StepBuilder): AddressPart[] {
  const written = settings[key];
  const parts = written ? compileParts(written, build.site(key)) : [];
  const { pathParams } = settings;
  if (!pathParams) return parts;
  return parts.flatMap((part): AddressPart[] => {
    if (typeof part !== 'string') return [part];
    return part.split(/\{([^{}]+)\}/).map((piece, index) => {
      if (index % 2 === 0) return piece;
      if (!Object.hasOwn(pathParams, piece)) {
        build.problem(
          [key],
          `{${piece}} has no value in "pathParams".`,
          suggestName(piece, Object.keys(pathParams)) || 'Add one.',
        );
      }
      const evaluateValue = compileValue(pathParams[piece], build.site('pathParams', piece));
      const style = styleOf(settings.styles?.path, piece);
      const evaluate: Evaluate<string> = (scope) => {
        const value = evaluateValue(scope);
        if (value !== undefined && value !== null) return styledText(piece, value, style, encodeValue);
        throw new PatchbayError('expression_error', `{${piece}} in the path has no value. Make its argument required.`);
      };
      return { source: `{${piece}}`, evaluate, encoded: true };
    });
  });
}

function compileMap(key: string, raw: unknown, build: StepBuilder, path = [key]): Evaluate<PlainObject | undefined> {
  if (typeof raw === 'string' && !raw.includes('${{')) {
    build.problem(path, `"${key}" is text.`, 'Write each name and value on its own line, as "name: value".');
  }
  const evaluate = compileValue(raw, build.site(...path));
  return (scope) => {
    const values = evaluate(scope) ?? undefined;
    if (values === undefined || isPlainObject(values)) return values;
    const found = Array.isArray(values) ? 'a list' : `a ${typeof values}`;
    throw new PatchbayError('expression_error', `"${key}" needs an object of names and values, but got ${found}.`);
  };
}
