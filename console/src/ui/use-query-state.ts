import { useSearchParams } from 'react-router';

/** State that lives in the address, so that a view can be shared or reloaded as it is. An empty value is left out. */
export function useQueryState<Name extends string>(...names: Name[]) {
  const [params, setParams] = useSearchParams();
  const state = Object.fromEntries(names.map((name) => [name, params.get(name) ?? ''])) as Record<Name, string>;

  function update(changes: Partial<Record<Name, string>>): void {
    // The address itself is read, since a delayed update may outlive the render that made it.
    const next = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries<string | undefined>(changes)) {
      if (value) next.set(name, value);
      else next.delete(name);
    }
    setParams(next, { replace: true });
  }

  return [state, update] as const;
}
