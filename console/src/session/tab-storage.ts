import { useState } from 'react';

// What this tab keeps for its person, through a reload. It is cleared before anyone else gets the page.

export function readKept<Value>(key: string): Value | undefined {
  try {
    return JSON.parse(sessionStorage.getItem(key) ?? '');
  } catch {
    return undefined;
  }
}

export function keep(key: string, value: unknown): void {
  // If there is no room for this value, an older one must not come back in its place.
  sessionStorage.removeItem(key);
  try {
    if (value !== undefined) sessionStorage.setItem(key, JSON.stringify(value));
  } catch {}
}

/** `useState` that outlasts its view. The key must not change while the component is mounted. */
export function useKeptState<Value>(key: string, initial: Value) {
  const [value, setValue] = useState(() => readKept<Value>(key) ?? initial);
  function change(next: Value): void {
    setValue(next);
    keep(key, next);
  }
  return [value, change] as const;
}
