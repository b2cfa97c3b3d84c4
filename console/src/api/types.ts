import type { z } from 'zod';
import type { ParamNames } from '../../../src/serve/api/route.ts';
import type { routes } from '../../../src/serve/api/routes.ts';

type Routes = { [Route in (typeof routes)[number] as Route['key']]: Route };

export type ApiKey = keyof Routes;

type Schema<Key extends ApiKey, Part extends 'query' | 'body'> = z.input<NonNullable<Routes[Key][Part]>>;
type Member<Name extends string, Value> = [Value] extends [undefined]
  ? unknown
  : Record<never, never> extends Value
    ? Partial<Record<Name, Value>>
    : Record<Name, Value>;

/** What a route takes: whichever of `params`, `query` and `body` it declares. */
export type ApiInput<Key extends ApiKey> = Member<'params', Record<ParamNames<Key>, string>> &
  Member<'query', Schema<Key, 'query'>> &
  Member<'body', Schema<Key, 'body'>>;

type Returned<Key extends ApiKey> = Awaited<ReturnType<Routes[Key]['handle']>>;

export type ApiResult<Key extends ApiKey> = Exclude<Returned<Key>, AsyncIterable<unknown>>;

type Yielded<Result> = Result extends AsyncIterable<infer Event> ? Event : never;
export type ApiEvent<Key extends ApiKey> = Yielded<Returned<Key>>;
