import { useState } from 'react';

/** The text fields of a small form. `text(name)` gives the props that tie an input to one of them. */
export function useForm<Name extends string>(initial: Record<Name, string>) {
  const [values, setValues] = useState(initial);
  const set = (name: Name, value: string): void => setValues((current) => ({ ...current, [name]: value }));
  const text = (name: Name) => ({
    value: values[name],
    onChange: (event: { target: { value: string } }) => set(name, event.target.value),
  });
  return { values, set, text };
}

export const linesOf = (text: string): string[] =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
