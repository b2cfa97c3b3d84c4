import type { FastifyReply, FastifyRequest } from 'fastify';
import type { z } from 'zod';
import type { Identity, Role } from '../../access/identity.ts';
import type { Runtime } from '../../runtime/runtime.ts';

/** The least that a request must prove: nothing (`public`), any key or sign-in (`caller`), or a console role. */
export type RouteRole = Role | 'public';

type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
export type RouteKey = `${Method} /api/${string}`;

export type ParamNames<Path extends string> = Path extends `${string}/:${infer Rest}`
  ? Rest extends `${infer Name}/${infer Tail}`
    ? Name | ParamNames<`/${Tail}`>
    : Rest
  : never;

export interface RouteContext<Params extends string = string, Query = unknown, Body = unknown> {
  runtime: Runtime;
  /** Who is asking. It has at least the route's role. */
  identity: Identity;
  params: Record<Params, string>;
  query: Query;
  body: Body;
  /** Aborts when the client goes away. */
  signal: AbortSignal;
  request: FastifyRequest;
  reply: FastifyReply;
}

export interface Route<
  Key extends RouteKey = RouteKey,
  Query extends z.ZodType = z.ZodType,
  Body extends z.ZodType = z.ZodType,
  Result = unknown,
> {
  key: Key;
  role: RouteRole;
  query?: Query;
  /** A JSON body, or with `z.string()` one of type `application/yaml`. */
  body?: Body;
  /** The result is sent as JSON; an async iterable as an event stream of JSON values; nothing as 204. */
  handle(context: RouteContext<ParamNames<Key>, z.output<Query>, z.output<Body>>): Result;
}

/** Defines one route. The console's client reads its types from here, so no shape is written twice. */
export function route<
  Key extends RouteKey,
  Result,
  Query extends z.ZodType = z.ZodUndefined,
  Body extends z.ZodType = z.ZodUndefined,
>(key: Key, definition: Omit<Route<Key, Query, Body, Result>, 'key'>): Route<Key, Query, Body, Result> {
  return { key, ...definition };
}
