import { PatchbayError } from '../../../base/errors.ts';
import { writeJson } from '../../../base/exact-json.ts';
import { raiseLimit } from '../../../base/limits.ts';
import { formatBytes } from '../../../base/quantities.ts';
import type { Path } from '../../../base/source-place.ts';
import type { HttpReply } from '../../connections/http/http-client.ts';
import type { StepContext } from '../../engine/step-context.ts';
import type { StepBuilder } from '../../engine/step-kind.ts';
import { compileValue, hasExpression } from '../../expression/template.ts';
import type { Evaluate, Scope } from '../../expression/types.ts';
import { hasField, isPlainPath, misspeltPointer } from './misspelt-pointer.ts';
import { startsMidList } from './page-parameters.ts';
import { carrying, linked } from './page-request.ts';
import { failureIn, linksOf, type PageSigns, signsOf } from './page-signs.ts';
import type { RequestInput } from './request-input.ts';
import type { PageSettings } from './settings.ts';

export interface HttpOutput {
  status: number;
  headers: HttpReply['headers'];
  body: unknown;
  items?: unknown[];
  /** Says that there are more pages, and how to ask for the next. */
  more?: string;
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
  /** The least total that a page gave, since the list may change while it is read. */
  total: number;
  /** The first request left out earlier items, so a total says nothing. */
  partial?: boolean;
}

type PageScope = Scope & Pick<HttpOutput, 'status' | 'body'>;

interface Page {
  scope: PageScope;
  reply: HttpReply;
  signs: PageSigns;
  found: unknown[];
}

const PAST_THE_END = new Set([400, 404, 410, 416, 422]);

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

  const setting = `"paginate.${page ? 'page' : cursor ? 'cursor.value' : 'next'}"`;
  const pointerText = cursor?.value ?? settings.next ?? '';

  /** A page leads nowhere. That is the end of the list, unless the page itself shows that there is more. */
  function checkEnd(progress: Progress, { scope, signs, found }: Page, more: unknown): void {
    const { pages, items, total, partial } = progress;
    const slip = pages === 1 ? misspeltPointer(pointerText, scope) : undefined;
    if (slip) throw failure(`Page 1 has no "${slip.written}" for ${setting}. Did you mean "${slip.found}"?`);
    // A computed `more`, such as "this page has items", may be true of the last page too.
    const stated = more === true && isPlainPath(settings.more ?? '');
    if (!stated && signs.ended) return;
    const canCount = !partial && !hasField(pointerText, scope);
    const sign =
      (stated && '"paginate.more" is true') ||
      signs.more ||
      (found.length > 0 && signs.next && `it has ${signs.next}`) ||
      (canCount &&
        items.length < total &&
        total < Infinity &&
        `${items.length} of a total of ${total} items have come`) ||
      (canCount && pages < (signs.totalPages ?? 0) && `${pages} of ${signs.totalPages} pages have come`);
    if (!sign) return;
    const fault = page ? 'is empty' : `has nothing where ${setting} points`;
    const remedy = `Correct ${setting}, or say where the list ends with "paginate.more".`;
    throw failure(`Page ${pages} says that there is more (${sign}), but ${fault}. ${remedy}`);
  }

  function following(progress: Progress, current: Page): RequestInput | undefined {
    const { scope, reply, found } = current;
    const more = hasMore?.(scope);
    // A value that no page has had may be a wrong name, which must not pass for the end of the list.
    if (more !== undefined) progress.saysMore = true;
    if (!more && progress.saysMore) return undefined;
    if (page && found.length > 0)
      return carrying(progress.request, page, start + (page.offset ? progress.items.length : progress.pages));
    const pointer = pointerOf?.(scope);
    if (!pointer) {
      // An expression that works out a null or false is its author's own way to stop early.
      if (pointer === undefined || isPlainPath(pointerText)) checkEnd(progress, current, more);
      return undefined;
    }
    const key = writeJson(pointer);
    if (progress.seen.has(key))
      throw failure(`Page ${progress.pages} points to a page that was already read. Check "paginate".`);
    progress.seen.add(key);
    if (progress.pages >= maxPages) throw tooMany();
    return cursor ? carrying(progress.request, cursor, pointer) : linked(progress.request, pointer, reply);
  }

  /** `undefined` for a reply that is no page, and rightly ends the list. */
  function itemsIn(scope: PageScope, { pages, items, total }: Progress): unknown[] | undefined {
    const { status, body } = scope;
    const name = `Page ${pages + 1}`;
    if (status >= 300) {
      // `expect` let it through, as for a 404 past the last numbered page.
      if (pages === 0 || (page && PAST_THE_END.has(status))) return undefined;
      throw failure(`${name} answered ${status}, so the list is not whole.`);
    }
    if (body === null && (pages === 0 || status === 204)) return undefined;
    const found = body === null ? undefined : itemsOf(scope);
    if (Array.isArray(found) && found.length > 0) return found;
    const failed = failureIn(body);
    if (failed) throw failure(`${name} has no items, and reports a failure in ${failed}.`);
    if (Array.isArray(found) || found === null || (found === undefined && items.length >= total)) return [];
    const remedy =
      pages === 0
        ? 'Write it like ${{ body.results }}.'
        : 'If this API leaves an empty list out, write it like ${{ body.results ?? [] }}.';
    throw failure(`${name} has no list where "paginate.items" points. ${remedy}`);
  }

  // Every attempt gets the same input, so a retry carries on from the page that failed.
  const unfinished = new WeakMap<RequestInput, Progress>();
  return async (input: RequestInput, context: StepContext): Promise<HttpOutput> => {
    const request = page ? carrying(input, page, start) : input;
    const progress = unfinished.get(input) ?? {
      request,
      items: [],
      pages: 0,
      bytes: 0,
      seen: new Set(),
      total: Infinity,
    };
    unfinished.set(input, progress);
    for (;;) {
      const { reply, output } = await fetchPage(progress.request, context);
      const scope = { ...output, links: linksOf(reply) };
      const found = itemsIn(scope, progress);
      const signs = signsOf(reply, output.body);
      progress.total = Math.min(progress.total, signs.total ?? Infinity);
      progress.partial ??= page ? start > (page.offset ? 0 : 1) : startsMidList(input, reply, cursor?.param);
      progress.pages++;
      progress.bytes += reply.bytes.length;
      if (progress.bytes > build.limits.reply) {
        const message = `The pages together are larger than ${formatBytes(build.limits.reply)}. ${raiseLimit('reply')}`;
        throw new PatchbayError('limit_exceeded', message);
      }
      // Only an empty page shows that numbered pages have ended, so one past the limit is read.
      if (progress.pages > maxPages && found?.length) throw tooMany();
      for (const item of found ?? []) progress.items.push(item);
      const next = found && following(progress, { scope, reply, signs, found });
      if (!next) {
        context.trace.note({ pages: progress.pages });
        return { ...output, items: progress.items };
      }
      progress.request = next;
    }
  };
}
