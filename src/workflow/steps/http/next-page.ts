import { PatchbayError } from '../../../base/errors.ts';
import { isPlainObject } from '../../../base/exact-json.ts';
import type { HttpReply } from '../../connections/http/http-client.ts';
import type { StepBuilder } from '../../engine/step-kind.ts';
import { compileValue } from '../../expression/template.ts';
import { argumentIn, argumentsOf } from './argument-names.ts';
import { byCount, type Place, placeOf } from './page-count.ts';
import { bareName, choosesPage, type PageRole, pageRole, sentQuery, sentValues } from './page-parameters.ts';
import { type PageSigns, signsOf } from './page-signs.ts';
import type { Completion, RequestInput } from './request-input.ts';
import type { Settings } from './settings.ts';

const ADDRESS = /^(https?:\/\/|\/.*\?|\?)/;

type Parameter = [name: string, value: unknown];

const optionsOf = ({ explain }: Settings) => (typeof explain === 'object' ? explain : {});

/** Adds `explain.nextPage` to the query. It can set paging parameters only, so a caller gains no other. */
export function compileNextPage(settings: Settings, build: StepBuilder): Completion | undefined {
  const { nextPage } = optionsOf(settings);
  if (nextPage === undefined) return undefined;
  const evaluate = compileValue(nextPage, build.site('explain', 'nextPage'));
  return (request, scope) => {
    for (const [name, value] of new URLSearchParams(String(evaluate(scope) ?? ''))) {
      if (!pageRole(name) || request.query?.[name] !== undefined) {
        const fault = `"${argumentIn(nextPage) ?? 'nextPage'}" cannot set "${name.slice(0, 100)}".`;
        throw new PatchbayError('invalid_arguments', `${fault} Give it just as the page before did, or leave it out.`);
      }
      request.query = { ...request.query, [name]: value };
    }
  };
}

/** Tells a model what only a reply's headers show: that there are more pages, and which arguments give the next. */
export function compileMorePages(settings: Settings) {
  const { firstPage = 1, pageSize, nextPage } = optionsOf(settings);
  // A total alone cannot tell a short last page from a full one, but a first page shows the API's usual size.
  let usualSize = pageSize;
  const spare = argumentIn(nextPage);
  const args = new Map([settings.headers, settings.json, settings.form, settings.query].flatMap(argumentsOf));
  const parameterFor = (role: PageRole): string | undefined => [...args.keys()].find((name) => pageRole(name) === role);

  function argumentFor(name: string): string | undefined {
    const [, outer = '', key] = /^(.+)\[(\w+)\]$/.exec(name) ?? [];
    return args.get(name) ?? (args.has(outer) ? `${args.get(outer)}.${key}` : undefined);
  }

  /** The arguments that send these parameters, or none if they would only give this page again. */
  function argumentsFor(parameters: Parameter[], sent: Map<string, unknown>): string[] {
    const canSend = (name: string): boolean => !!(argumentFor(name) ?? (spare && pageRole(name)));
    const moves = parameters
      .filter(([name, value]) => pageRole(name) !== 'size' && String(sent.get(name)) !== String(value))
      .map(([name]) => name);
    const decisive = moves.some(pageRole) ? moves.filter(pageRole) : moves;
    if (decisive.length === 0 || !decisive.every(canSend)) return [];
    const given: string[] = [];
    const others = new URLSearchParams();
    for (const [name, value] of parameters.filter(([one]) => canSend(one))) {
      const [argument, text] = [argumentFor(name), String(value)];
      if (argument) given.push(`${argument}: ${/^(0|[1-9]\d*)$/.test(text) ? text : JSON.stringify(text)}`);
      else others.append(name, text);
    }
    if (others.size > 0) given.push(`${spare}: "${others}"`);
    const stale = [...sent.keys()].filter((name) => choosesPage(name) && !parameters.some(([one]) => one === name));
    return [...given, ...stale.flatMap((name) => (args.has(name) ? `no ${args.get(name)}` : []))];
  }

  /** The next page's parameters, from the header that points to it or else by counting. */
  function nextParameters(signs: PageSigns, place: Place, count: number | undefined): Parameter[] {
    const [header = '', value] = signs.pointer ?? [];
    if (value) {
      const role = /^\d+$/.test(value) ? (/offset/.test(header) ? 'offset' : 'number') : 'cursor';
      const name =
        [...args.keys()].find((one) => bareName(one).endsWith(bareName(header))) ??
        parameterFor(/cursor|token|marker|continu/.test(header) ? 'cursor' : role) ??
        parameterFor('cursor');
      return name ? [[name, value]] : [];
    }
    const [number, offset, size] = (['number', 'offset', 'size'] as const).map(parameterFor);
    if (offset && count && !place.byNumber) return [[offset, signs.reached ?? place.offset + count]];
    // With the size stated, the last page can be told from a full one.
    const sized: Parameter[] = size && count && place.before === 0 ? [[size, count]] : [];
    return number ? [[number, firstPage + place.before + 1], ...sized] : [];
  }

  return (request: RequestInput, reply: HttpReply, output: { body: unknown }): string | undefined => {
    const signs = signsOf(reply);
    if (reply.status >= 300 || signs.ended) return undefined;
    // Counting parses the body, and tells nothing unless the headers speak of pages.
    if (!signs.next && !signs.more && signs.total === undefined && signs.totalPages === undefined) return undefined;
    const count = listIn(output.body)?.length;
    const sent = sentValues(request, reply);
    const place = placeOf(sent, signs, firstPage);
    if (!place.size && place.before === 0 && count && count < (signs.total ?? 0)) usualSize = count;
    const verdict = signs.next || signs.more ? 'are' : byCount(signs, place, count, reply, usualSize);
    if (!verdict) return undefined;
    const link = signs.next === 'links.next' || ADDRESS.test(signs.pointer?.[1] ?? '') ? signs.pointer?.[1] : undefined;
    const next = argumentsFor(link ? changedBy(link, reply) : nextParameters(signs, place, count), sent);
    const { total } = signs;
    const share = total === undefined ? '' : `: this one has ${count ?? 'some'} of ${total} items`;
    const how =
      next.length > 0
        ? `For the next page, call again with ${next.join(', ')}, and the other arguments as they were.`
        : `${link ? `The next page is ${link}. ` : ''}If no argument leads to the next page, narrow the request.`;
    return `There ${verdict} more pages${share}. ${how}`;
  };
}

/** The parameters of a link that differ from those that were sent. Those that page are repeated even so. */
function changedBy(link: string, reply: HttpReply): Parameter[] {
  const sent = sentQuery(reply);
  const next = URL.parse(link, reply.request.origin + reply.request.target)?.searchParams ?? sent;
  return [...next].filter(
    ([name, value]) => next.getAll(name).length === 1 && (pageRole(name) || sent.getAll(name).join() !== value),
  );
}

function listIn(body: unknown): unknown[] | undefined {
  const lists = (isPlainObject(body) ? Object.values(body) : [body]).filter(Array.isArray);
  return lists.sort((a, b) => b.length - a.length)[0];
}
