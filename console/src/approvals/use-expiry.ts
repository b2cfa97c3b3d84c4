import { useEffect, useState } from 'react';
import { serverNow } from '../api/client.ts';

/** A longer delay overflows, and fires at once. */
const LONGEST_DELAY_MS = 2 ** 31 - 1;

/** Whether this moment has passed. The component is drawn again when it does. */
export function useHasPassed(moment: string | undefined): boolean {
  const [, redraw] = useState(0);
  const left = moment === undefined ? Number.POSITIVE_INFINITY : Date.parse(moment) - serverNow();
  useEffect(() => {
    if (left <= 0 || left > LONGEST_DELAY_MS) return;
    const timer = setTimeout(() => redraw((count) => count + 1), left);
    return () => clearTimeout(timer);
  }, [left]);
  return left <= 0;
}
