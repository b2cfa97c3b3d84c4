import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from 'react';
import { useLocation, useNavigationType } from 'react-router';
import type { RunRecord } from '../../../src/store/run-record.ts';
import { keep, readKept } from '../session/tab-storage.ts';
import type { RunList } from './run-list.ts';

const STORED_AS = 'patchbay-runs-place';

/** The list as the person left it. It is kept for this tab, so it outlasts a reload of the record. */
interface Place {
  /** Of its entry in the tab's history, and of the page load that made that entry. */
  key: string;
  loadedAt: number;
  search: string;
  scrollTop: number;
  wantsLive: boolean;
  list: RunList | undefined;
}

let isRecordOpen = false;

const readPlace = () => readKept<Place>(STORED_AS);
const writePlace = (place: Place | undefined) => keep(STORED_AS, place);

/** The way back from a record keeps the filters. */
export const listAddress = (): string => `/runs${readPlace()?.search ?? ''}`;

/** For a record's page. The kept list learns how the run has changed, since it will not read its rows again. */
export function useOpenRecord(run: RunRecord | undefined): void {
  useEffect(() => {
    isRecordOpen = true;
    return () => {
      isRecordOpen = false;
    };
  }, []);
  const { id, status, durationMs = null, error } = run ?? {};
  useEffect(() => {
    const place = readPlace();
    const row = place?.list?.runs.find((listed) => listed.id === id);
    if (!row || !status || row.status === status) return;
    Object.assign(row, {
      status,
      durationMs,
      error: error && { code: error.code, message: error.message.slice(0, 300) },
    });
    writePlace(place);
  }, [id, status, durationMs, error]);
}

/** The place to open at, for someone who comes back: by the browser's button, or from a record. */
export function useKeptPlace(): Place | undefined {
  const { key, search } = useLocation();
  const isPop = useNavigationType() === 'POP';
  const [place] = useState(() => {
    const kept = readPlace();
    if (kept?.search !== search) return undefined;
    // The first entry of every page load has the same key.
    const [load] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
    const isNewVisit = load?.type === 'navigate' && kept.loadedAt !== performance.timeOrigin;
    return isRecordOpen || (isPop && kept.key === key && !isNewVisit) ? kept : undefined;
  });
  return place;
}

/** Gives the ref for the element that scrolls. It opens at the place, and keeps the place when it goes. */
export function usePlaceKeeper(opening: Place | undefined, { list, wantsLive }: Pick<Place, 'list' | 'wantsLive'>) {
  const scroller = useRef<HTMLDivElement>(null);
  const { key, search } = useLocation();
  const keepPlace = useEffectEvent((scrollTop: number) => {
    const held = list && { ...list, held: list.held || scrollTop > 0 };
    writePlace({ key, loadedAt: performance.timeOrigin, search, scrollTop, wantsLive, list: held });
  });
  useLayoutEffect(() => {
    const element = scroller.current;
    element?.scrollTo({ top: opening?.scrollTop ?? 0 });
    writePlace(undefined);
    return () => keepPlace(element?.scrollTop ?? 0);
  }, [opening]);
  const shownSearch = useRef(search);
  useEffect(() => {
    if (shownSearch.current !== search) scroller.current?.scrollTo({ top: 0 });
    shownSearch.current = search;
  }, [search]);
  return scroller;
}
