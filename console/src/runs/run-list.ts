import type { RunSummary } from '../../../src/store/run-record.ts';
import type { RunPage } from '../../../src/store/runs.ts';

export const PAGE_SIZE = 50;

/** The runs that a list shows, newest first, and how far it has read. */
export interface RunList extends RunPage {
  /** It reads on until it has this many. */
  wanted: number;
  /** Its rows hold still, since the person has gone down the list. */
  held: boolean;
  /** How far down the newest page reached when it was last read. `null` is to the end. */
  newestFloor: string | null;
}

export type ReadPage = (before?: string) => Promise<RunPage>;

/** The server answers a search early, with what it has found so far and where to go on from. */
export const isSearching = ({ runs, next, wanted }: RunList): boolean => next !== null && runs.length < wanted;

export async function firstList(read: ReadPage): Promise<RunList> {
  const page = await read();
  return { ...page, wanted: PAGE_SIZE, held: false, newestFloor: page.next };
}

export async function withOlder(list: RunList, read: ReadPage): Promise<RunList> {
  if (list.next === null) return list;
  const { runs, next } = await read(list.next);
  return { ...list, runs: [...list.runs, ...runs], next };
}

/** Reads only as far back as anything may have changed, so a search that went a long way is not repeated. */
export async function withNewest(list: RunList, read: ReadPage, since = ''): Promise<RunList> {
  const unfinished = list.runs.findLast(({ status }) => status === 'running' || status === 'waiting');
  const settledBelow = oldest(list.newestFloor, unfinished ? unfinished.id : list.newestFloor) ?? '';
  let fresh = await firstList(read);
  while (isSearching(fresh) && (fresh.next ?? '') > settledBelow) fresh = await withOlder(fresh, read);
  const floor = fresh.next;
  if (floor === null || !isSearching(fresh)) return onePage(fresh);
  const isKept = ({ id, startedAt }: RunSummary): boolean => id < floor && startedAt >= since;
  return onePage({ ...fresh, runs: [...fresh.runs, ...list.runs.filter(isKept)], next: oldest(floor, list.next) });
}

function onePage(list: RunList): RunList {
  const last = list.runs[PAGE_SIZE - 1];
  return last && list.runs.length > PAGE_SIZE ? { ...list, runs: list.runs.slice(0, PAGE_SIZE), next: last.id } : list;
}

const oldest = (a: string | null, b: string | null): string | null => (a === null || b === null ? null : a < b ? a : b);
