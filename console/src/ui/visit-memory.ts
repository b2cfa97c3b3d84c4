import { useLayoutEffect, useRef, useState } from 'react';
import { useLocation } from 'react-router';

// How each entry of the tab's history was left, so that Back returns to the same place.

const scrollTops = new Map<string, number>();
const openFlags = new Map<string, boolean>();

/** Gives the ref for the element that scrolls. The browser restores only the window's own position. */
export function useVisitScroll() {
  const scroller = useRef<HTMLDivElement>(null);
  const { key } = useLocation();
  useLayoutEffect(() => {
    const element = scroller.current;
    const top = scrollTops.get(key);
    if (top !== undefined) element?.scrollTo({ top });
    return () => void scrollTops.set(key, element?.scrollTop ?? 0);
  }, [key]);
  return scroller;
}

/** Whether the part of the page with this name is unfolded. */
export function useVisitFlag(name: string) {
  const { key } = useLocation();
  const [isOpen, setOpen] = useState(() => openFlags.get(`${key} ${name}`) ?? false);
  useLayoutEffect(() => void openFlags.set(`${key} ${name}`, isOpen), [key, name, isOpen]);
  return [isOpen, setOpen] as const;
}
