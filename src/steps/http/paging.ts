import { PatchbayError } from '../../base/errors.ts';
import { raiseLimit } from '../../base/limits.ts';
import { isPlainObject } from '../../base/plain-object.ts';
import { formatBytes } from '../../base/quantities.ts';
import type { Path } from '../../base/source-place.ts';
import type { HttpReply } from '../../connections/http/http-client.ts';
import type { StepContext } from '../../engine/step-context.ts';
import type { StepBuilder } from '../../engine/step-kind.ts';
import { compileValue, hasExpression } from '../../expression/template.ts';
import type { Evaluate, Scope } from '../../expression/types.ts';
import { isPlainPath, misspeltPointer } from './misspelt-pointer.ts';
import type { RequestInput } from './request-input.ts';
import type { PageSettings } from './settings.ts';

export interface HttpOutput {
  status: number;
  headers: HttpReply['headers'];
  body: unknown;
  items?: unknown[];
}

export type FetchPage = (
  input: RequestInput,
  context: StepContext,
) => Promise<{ reply: HttpReply; output: HttpOutput }>;

interface Progress {
  request: RequestInput;
  items: unknown[];
  pages: number;
  bytes: number;
  /** The links or cursors already followed. */
  seen: Set<string>;
  /** Whether `more` has had a value. */
  saysMore?: boolean;
}

/** Not `args` or `steps`: the recorded input must be all that decides the output, since it keys the cache. */
const PAGE_NAMES = new Set(['body', 'headers', 'links', 'status']);

const failure = (message: string): PatchbayError => new PatchbayError('upstream_error', message);

/** What an author who wrote plain text most likely meant. */
function expressionFor(text: string): string {
  if (/^link$/i.test(text)) return 'links.next';
  return PAGE_NAMES.has(text.split(/[.[]/, 1)[0] ?? '') ? text : `body.${text.replace(/^\$?\./, '')}`;
}

export function compilePaging(settings: PageSettings, build: StepBuilder, fetchPage: FetchPage) {
  const { cursor, page, maxPages } = settings;
  if ([settings.next, cursor, page].filter(Boolean).length !== 1) {
    build.problem(
      ['paginate'],
      '"paginate" needs exactly one way to reach the next page.',
      'Give one of "next", "cursor" and "page".',
    );
  }
  const compile = (raw: string | undefined, ...path: Path): Evaluate | undefined => {
    if (raw === undefined) return undefined;
    if (!hasExpression(raw))
      build.problem(
        ['paginate', ...path],
        `"${path.at(-1)}" is plain text.`,
        `Write an expression, such as \${{ ${expressionFor(raw)} }}.`,
      );
    return compileValue(raw, { ...build.site('paginate', ...path), names: PAGE_NAMES });
  };
  const itemsOf = compile(settings.items, 'items') ?? ((scope: Scope) => scope.body);
  const hasMore = compile(settings.more, 'more');
  const pointerOf = compile(settings.next, 'next') ?? compile(cursor?.value, 'cursor', 'value');
  const start = page?.start ?? (page?.offset ? 0 : 1);
  const tooMany = (): PatchbayError =>
    new PatchbayError(
      'limit_exceeded',
      `There are more than ${maxPages} pages. Narrow the request, or raise "maxPages".`,
    );

  /** A page points nowhere. That is the end of the list, unless the page itself shows that there is more. */
  function ended({ pages }: Progress, scope: Scope, more: unknown): undefined {
    const setting = `"paginate.${cursor ? 'cursor.value' : 'next'}"`;
    // A computed `more`, such as "this page has items", may be true of the last page too.
    if (more === true && isPlainPath(settings.more ?? ''))
      throw failure(
        `Page ${pages} says that there is more, but has nothing where ${setting} points. Correct ${setting} or "paginate.more".`,
      );
    const slip = pages === 1 ? misspeltPointer(cursor?.value ?? settings.next ?? '', scope) : undefined;
    if (slip) throw failure(`Page 1 has no "${slip.written}" for ${setting}. Did you mean "${slip.found}"?`);
    return undefined;
  }

  function following(progress: Progress, scope: Scope, reply: HttpReply, found: number): RequestInput | undefined {
    const more = hasMore ? hasMore(scope) : true;
    // A value that no page has had may be a wrong name, which must not pass for the end of the list.
    if (more !== undefined) progress.saysMore = true;
    if (!more && progress.saysMore) return undefined;
    if (page) {
      if (found === 0) return undefined;
      return carrying(progress.request, page, start + (page.offset ? progress.items.length : progress.pages));
    }
    const pointer = pointerOf?.(scope);
    if (!pointer) return ended(progress, scope, more);
    const key = JSON.stringify(pointer);
    if (progress.seen.has(key))
      throw failure(`Page ${progress.pages} points to a page that was already read. Check "paginate".`);
    progress.seen.add(key);
    if (progress.pages >= maxPages) throw tooMany();
    return cursor ? carrying(progress.request, cursor, pointer) : linked(progress.request, pointer, reply);
  }

  // Every attempt gets the same input, so a retry carries on from the page that failed.
  const unfinished = new WeakMap<RequestInput, Progress>();
  return async (input: RequestInput, context: StepContext): Promise<HttpOutput> => {
    const request = page ? carrying(input, page, start) : input;
    const progress = unfinished.get(input) ?? { request, items: [], pages: 0, bytes: 0, seen: new Set() };
    unfinished.set(input, progress);
    for (;;) {
      const { reply, output } = await fetchPage(progress.request, context);
      const scope = { ...output, links: linksOf(reply) };
      // A status that `expect` lets through, such as a 404 past the last page, ends the list.
      const found = reply.status < 300 && output.body !== null ? listOf(itemsOf(scope), progress.pages + 1) : undefined;
      progress.pages++;
      progress.bytes += reply.bytes.length;
      if (progress.bytes > build.limits.reply) {
        const message = `The pages together are larger than ${formatBytes(build.limits.reply)}. ${raiseLimit('reply')}`;
        throw new PatchbayError('limit_exceeded', message);
      }
      // Only an empty page shows that numbered pages have ended, so one past the limit is read.
      if (progress.pages > maxPages && found?.length) throw tooMany();
      for (const item of found ?? []) progress.items.push(item);
      const next = found && following(progress, scope, reply, found.length);
      if (!next) {
        context.trace.note({ pages: progress.pages });
        return { ...output, items: progress.items };
      }
      progress.request = next;
    }
  };
}

/** APIs leave the list out of an empty last page, but on the first page that is more likely a wrong name. */
function listOf(items: unknown, pageNumber: number): unknown[] {
  if (Array.isArray(items)) return items;
  if (items === null || (items === undefined && pageNumber > 1)) return [];
  throw failure(`Page ${pageNumber} has no list where "paginate.items" points. Write it like \${{ body.results }}.`);
}

function carrying(
  request: RequestInput,
  carrier: { param: string; in: 'query' | 'json' },
  value: unknown,
): RequestInput {
  const others = request[carrier.in];
  return { ...request, [carrier.in]: { ...(isPlainObject(others) ? others : {}), [carrier.param]: value } };
}

function linked(request: RequestInput, link: unknown, { request: answered }: HttpReply): RequestInput {
  const url = typeof link === 'string' ? URL.parse(link, answered.origin + answered.target) : null;
  if (!url) throw failure('"paginate.next" did not give an address. Write it like ${{ body.next }}.');
  const home = request.url && URL.parse(request.url)?.origin;
  if (url.origin !== (home || answered.origin)) {
    throw new PatchbayError(
      'blocked_address',
      `The next page is on another origin, ${url.origin}, so it was not fetched.`,
    );
  }
  return { ...request, path: undefined, query: undefined, url: url.href };
}

/** The `Link` header's addresses by relation. */
function linksOf({ headers }: HttpReply): Record<string, string> {
  const links = String(headers.link ?? '').matchAll(/<([^<>]*)>[^<]*?;\s*rel\s*=\s*(?:"([^"]*)"|([^\s;,]+))/gi);
  return Object.fromEntries(
    [...links].flatMap(([, address = '', quoted, bare = '']) =>
      (quoted ?? bare).split(' ').map((rel) => [rel.toLowerCase(), address]),
    ),
  );
}
