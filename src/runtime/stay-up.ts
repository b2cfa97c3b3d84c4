import { messageOf } from '../base/errors.ts';
import type { Runtime } from './runtime.ts';

/** Turns an open runtime into a serving one: it follows its files, and keeps every hosted service running. */
export async function stayUp(runtime: Runtime): Promise<void> {
  const { catalog } = runtime;
  const start = (id: string): void => {
    for (const provider of catalog.servers.get(id)?.providers ?? []) void provider.ready?.();
  };
  catalog.events.on('changed', start);
  for (const id of catalog.servers.keys()) start(id);
  await runtime.watch().catch((error) => runtime.log.warn(`Changes to files will not be noticed: ${messageOf(error)}`));
}
