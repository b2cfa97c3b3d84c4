import type { Catalog } from '../../catalog/catalog.ts';

export type ListName = 'tools' | 'resources' | 'prompts';

export const listChanged = (list: ListName) => ({
  jsonrpc: '2.0' as const,
  method: `notifications/${list}/list_changed`,
});

/** Tells which of an address's lists may have changed. Returns the function that stops watching. */
export function watchLists(catalog: Catalog, id: string | undefined, notify: (list: ListName) => void): () => void {
  const inUse = (): ListName[] => {
    const providers = catalog.endpoint(id)?.server?.providers ?? [];
    return (['resources', 'prompts'] as const).filter((list) =>
      providers.some((provider) => provider[list].length > 0),
    );
  };
  let before = inUse();
  return catalog.watch(id, () => {
    const now = inUse();
    for (const list of new Set<ListName>(['tools', ...before, ...now])) notify(list);
    before = now;
  });
}
