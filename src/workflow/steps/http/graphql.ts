import { PatchbayError } from '../../../base/errors.ts';
import { isPlainObject, type PlainObject } from '../../../base/exact-json.ts';
import { parsed } from '../../../base/json-text.ts';
import type { StepBuilder } from '../../engine/step-kind.ts';
import type { Settings } from './settings.ts';

type GraphqlSettings = NonNullable<Settings['graphql']>;

const ERRORS_SHOWN = 5;
const LONGEST_ERROR = 500;
const STRING_OR_COMMENT = /"""(?:\\"""|[\s\S])*?"""|"(?:\\.|[^"\\\n])*"|#[^\n\r]*/g;

export function checkGraphql({ query }: GraphqlSettings, method: string, build: StepBuilder): void {
  if (query.includes('${{')) {
    const cause = 'A GraphQL query cannot hold ${{ }}, because a value must never become a part of it.';
    build.problem(['graphql', 'query'], cause, 'Write $name in the query, and give its value under "variables".');
  }
  if (method !== 'POST') build.problem(['method'], 'A GraphQL request is a POST.', 'Remove "method".');
}

/** Whether the document has a mutation. A field or a variable of that name is inside brackets, and does not count. */
export function mutates({ query }: GraphqlSettings): boolean {
  let depth = 0;
  for (const [token] of query.replace(STRING_OR_COMMENT, ' ').matchAll(/[{}()]|\w+/g)) {
    if (token === '{' || token === '(') depth++;
    else if (token === '}' || token === ')') depth--;
    else if (depth === 0 && token === 'mutation') return true;
  }
  return false;
}

export const graphqlData = (body: unknown): unknown => (parsed(body) as PlainObject | null)?.data;

/** GraphQL reports a failure with the status 200, often beside a part of the data, which must not pass for the whole. */
export function assertNoGraphqlErrors(body: unknown, label: string, writes: boolean): void {
  const reply = parsed(body);
  const errors = [isPlainObject(reply) ? (reply.errors ?? []) : []].flat();
  const data = graphqlData(reply);
  if (errors.length === 0 && isPlainObject(data)) return;
  const others = errors.length > ERRORS_SHOWN ? ` (and ${errors.length - ERRORS_SHOWN} more)` : '';
  const cause =
    errors.length > 0
      ? `failed: ${errors.slice(0, ERRORS_SHOWN).map(describe).join('; ')}${others}`
      : "was not answered with GraphQL's data or errors. Check the address.";
  // Without `data`, the request was refused before any of it ran.
  const warning =
    writes && data !== undefined ? ' A part of it may have taken effect, so check before repeating it.' : '';
  throw new PatchbayError('upstream_error', `${label} ${cause}${warning}`);
}

function describe(error: unknown): string {
  const { message, path } = Object(error);
  const text = (typeof message === 'string' ? message : JSON.stringify(error)).slice(0, LONGEST_ERROR);
  return Array.isArray(path) ? `${text} (at ${path.join('.')})` : text;
}
