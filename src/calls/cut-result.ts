import { isPlainObject } from '../base/exact-json.ts';

/** The list in a value that a cut falls in: the one that holds most of its size. */
export interface MainList {
  path: string[];
  items: unknown[];
}

const DEEPEST_LIST = 4;
const sizeOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value) ?? 'null');

export function mainList(value: unknown, path: string[] = []): MainList | undefined {
  if (Array.isArray(value)) return { path, items: value };
  if (!isPlainObject(value) || path.length === DEEPEST_LIST) return undefined;
  const sized = Object.entries(value).map(([key, inner]) => ({ key, inner, size: sizeOf(inner) }));
  const largest = sized.sort((a, b) => b.size - a.size)[0];
  return largest && mainList(largest.inner, [...path, largest.key]);
}

function withList(value: unknown, [key, ...rest]: string[], items: unknown[]): unknown {
  return key === undefined || !isPlainObject(value) ? items : { ...value, [key]: withList(value[key], rest, items) };
}

/** How many items from `from` on fit in `bytes`. */
export function countFitting(items: unknown[], from: number, bytes: number): number {
  let end = from;
  for (let used = 0; end < items.length; end++) {
    used += sizeOf(items[end]) + 1;
    if (used > bytes) break;
  }
  return end - from;
}

/** The value with as many whole items of its main list as fit, unless it is too large even without them. */
export function cutItems(value: unknown, bytes: number): { value: unknown; kept: number; list: MainList } | undefined {
  const list = mainList(value);
  const room = list ? bytes - sizeOf(withList(value, list.path, [])) : -1;
  if (!list || room < 0) return undefined;
  const kept = countFitting(list.items, 0, room + 1);
  return { value: withList(value, list.path, list.items.slice(0, kept)), kept, list };
}

/** The value in the same shape, with every long string and list cut, each string saying so. */
export function cutEverywhere(value: unknown, bytes: number): unknown {
  const cut = (inner: unknown, most: number): unknown => {
    if (typeof inner === 'string') return inner.length > most ? `${cutText(inner, most)}… [cut]` : inner;
    const mostItems = Math.ceil(most / 100);
    if (Array.isArray(inner)) return inner.slice(0, mostItems).map((item) => cut(item, most));
    if (!isPlainObject(inner)) return inner;
    return Object.fromEntries(
      Object.entries(inner)
        .slice(0, Math.max(mostItems, 50))
        .map(([key, item]) => [key, cut(item, most)]),
    );
  };
  for (let most = bytes >> 1; most > 0; most >>= 2) {
    const shorter = cut(value, most);
    if (sizeOf(shorter) <= bytes) return shorter;
  }
  return Array.isArray(value) ? [] : {};
}

/** The start of a text that fits in `bytes`, ending at a line's end where that keeps most of it. */
export function cutText(text: string, bytes: number): string {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(bytes));
  if (read === text.length) return text;
  const lineEnd = text.lastIndexOf('\n', read - 1) + 1;
  return text.slice(0, lineEnd > read / 2 ? lineEnd : read);
}
