import { useEffect, useState } from 'react';
import type { Approval } from '../../../src/calls/durable/types.ts';

/** Long enough to notice that the page has moved, and to hold back a click. */
const SETTLE_MS = 700;

/**
 * False for a moment after a question has left the list, whoever answered it. Others then move into its place, and a
 * click that was meant for one must not answer another.
 */
export function useIsSteady(approvals: Approval[] | undefined): boolean {
  const now = (approvals ?? [])
    .flatMap(({ run, questions }) => questions.map(({ key }) => `${run.id} ${key}\n`))
    .join('');
  const [settled, setSettled] = useState(now);
  // Questions that are only added at the end move nothing.
  if (now !== settled && now.startsWith(settled)) setSettled(now);
  useEffect(() => {
    const timer = setTimeout(setSettled, SETTLE_MS, now);
    return () => clearTimeout(timer);
  }, [now]);
  return now.startsWith(settled);
}
