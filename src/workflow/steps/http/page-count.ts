import type { HttpReply } from '../../connections/http/http-client.ts';
import { type PageRole, pageRole } from './page-parameters.ts';
import { linksOf, type PageSigns } from './page-signs.ts';

/** Where a page lies in its list. */
export interface Place {
  /** The pages before it. */
  before: number;
  offset: number;
  size: number | undefined;
  byNumber: boolean;
  /** It was asked for by a cursor, so what lies before it is unknown. */
  unknown: boolean;
}

export function placeOf(sent: Map<string, unknown>, signs: PageSigns, firstPage: number): Place {
  const given = (role: PageRole): unknown => [...sent].find(([name]) => pageRole(name) === role)?.[1];
  const number = Number(given('number') ?? signs.page ?? firstPage);
  return {
    before: Math.max(0, number - firstPage) || 0,
    offset: Number(given('offset')) || 0,
    size: signs.pageSize ?? (Number(given('size')) || undefined),
    byNumber: given('number') !== undefined,
    unknown: !!given('cursor'),
  };
}

/** Whether there `are` or `may be` more pages, after one that has a total and no pointer. */
export function byCount(
  signs: PageSigns,
  place: Place,
  count: number | undefined,
  reply: HttpReply,
  usualSize?: number,
) {
  const { total, totalPages, reached } = signs;
  const { before, offset, size } = place;
  const { prev, previous, first } = linksOf(reply);
  // An API that links its pages would have linked the next.
  if (count === 0 || prev || previous || first || reply.headers['x-next-page'] === '') return undefined;
  if (totalPages !== undefined && offset === 0) return before + 1 < totalPages ? 'are' : undefined;
  if (total === undefined || count === undefined) return undefined;
  const others = total - (reached ?? offset + count);
  if (others <= 0) return undefined;
  if (place.unknown) return size && count < size ? undefined : 'may be';
  if (before === 0 || reached) return 'are';
  // The API may give smaller pages than were asked for. If this is the last, the others share the rest evenly.
  const sizeIfLast = others / before;
  if (sizeIfLast <= count || sizeIfLast === (size ?? usualSize)) return undefined;
  if (count === (size ?? usualSize)) return 'are';
  return Number.isInteger(sizeIfLast) && sizeIfLast < (size ?? Infinity) ? 'may be' : 'are';
}
