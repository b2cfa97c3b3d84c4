import { isPlainObject } from '../../../base/exact-json.ts';
import type { HttpReply } from '../../connections/http/http-client.ts';
import type { RequestInput } from './request-input.ts';

/** `bound` is a name that some APIs page by and others filter by. */
export type PageRole = 'number' | 'offset' | 'cursor' | 'size' | 'bound';

const ROLES: [PageRole, RegExp][] = [
  ['number', /^(current)?page(no|num|number|index)?$/],
  ['offset', /^((page)?offset|skip|start(at|index)|firstresult)$/],
  ['cursor', /(cursor|marker|(page|next|skip|continuation|pagination)token)$|^(continue|continuation|startingafter)$/],
  ['size', /^((page)?(limit|size|len)|perpage|count|top|max(results|items)?)$/],
  ['bound', /^((page)?(after|before|since|until|from|start|end|next|last|max|min)(id|key)?|p|pageinfo|bookmark)$/],
];

/** `page[size]`, `pageSize` and `page_size` are one name. */
export const bareName = (name: string): string => name.toLowerCase().replace(/[^a-z\d]/g, '');

/** What a parameter does for paging, going by the names that APIs commonly use. */
export function pageRole(name: string): PageRole | undefined {
  const bare = bareName(name);
  return ROLES.find(([, pattern]) => pattern.test(bare))?.[0];
}

export function choosesPage(name: string): boolean {
  const role = pageRole(name);
  return role === 'number' || role === 'offset' || role === 'cursor';
}

export function sentQuery({ request: { target } }: HttpReply): URLSearchParams {
  return new URLSearchParams(target.includes('?') ? target.slice(target.indexOf('?')) : '');
}

/** The query's parameters and the body's fields. */
export function sentValues({ json, form }: RequestInput, reply: HttpReply): Map<string, unknown> {
  const fields = json ?? form;
  return new Map([...Object.entries(isPlainObject(fields) ? fields : {}), ...sentQuery(reply)]);
}

export function startsMidList(request: RequestInput, reply: HttpReply, cursorName: string | undefined): boolean {
  return [...sentValues(request, reply)].some(([name, value]) => {
    if (pageRole(name) === 'number') return Number(value) > 1;
    return (name === cursorName || choosesPage(name) || pageRole(name) === 'bound') && !!value && value !== '0';
  });
}
