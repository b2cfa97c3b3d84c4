import { useSyncExternalStore } from 'react';

/** A choice that this browser remembers, readable from components and from plain code. */
export function createPreference<Value extends string>(name: string, values: readonly Value[], fallback: Value) {
  const storageKey = `patchbay.${name}`;
  const listeners = new Set<() => void>();
  let current = values.find((value) => value === localStorage.getItem(storageKey)) ?? fallback;

  const get = (): Value => current;
  const subscribe = (listener: () => void) => {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  };
  const set = (value: Value): void => {
    current = value;
    localStorage.setItem(storageKey, value);
    for (const listener of listeners) listener();
  };
  const useValue = (): Value => useSyncExternalStore(subscribe, get);
  return { get, set, subscribe, useValue };
}
