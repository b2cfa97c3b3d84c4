import { useEffect, useEffectEvent } from 'react';

const IS_MAC = /Mac|iP/.test(navigator.platform);
const SYMBOLS: Record<string, string> = {
  Mod: IS_MAC ? '⌘' : 'Ctrl',
  Alt: IS_MAC ? '⌥' : 'Alt',
  ArrowUp: '↑',
  ArrowDown: '↓',
  ArrowLeft: '←',
  ArrowRight: '→',
  Enter: '↵',
  Delete: 'Del',
};

type Keystroke = Pick<KeyboardEvent, 'key' | 'ctrlKey' | 'metaKey' | 'altKey' | 'shiftKey'>;

/** A keystroke spelled like `Mod+Shift+Z`. */
export function keysOf({ key, ctrlKey, metaKey, altKey, shiftKey }: Keystroke): string {
  const held = [(ctrlKey || metaKey) && 'Mod', altKey && 'Alt', shiftKey && 'Shift'].filter(Boolean);
  return [...held, key?.length === 1 ? key.toUpperCase() : key].join('+');
}

export const keyLabel = (keys: string): string =>
  keys
    .split('+')
    .map((key) => SYMBOLS[key] ?? key)
    .join(' ');

/** Keys that work anywhere on the page but in a dialog. */
export function useShortcuts(actions: Record<string, () => void>): void {
  const press = useEffectEvent((event: KeyboardEvent) => {
    const action = actions[keysOf(event)];
    const from = event.target instanceof HTMLElement ? event.target : undefined;
    const isUndo = /^[zy]$/i.test(event.key);
    if (!action || from?.closest(isUndo ? '[role=dialog], [data-own-undo]' : '[role=dialog]')) return;
    event.preventDefault();
    // Holding a key down may undo many steps, but must not run a tool many times.
    if (isUndo || !event.repeat) action();
  });
  useEffect(() => {
    addEventListener('keydown', press);
    return () => removeEventListener('keydown', press);
  }, []);
}
