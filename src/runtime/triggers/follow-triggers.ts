import { messageOf } from '../../base/errors.ts';
import type { Runtime } from '../runtime.ts';
import type { Triggers } from './triggers.ts';

/** Fires the files' triggers from now on. The code for that loads once a file has one. */
export async function followTriggers(runtime: Runtime, { schedules }: { schedules: boolean }): Promise<void> {
  const { catalog, durable, log } = runtime;
  let loaded: Promise<Triggers> | undefined;
  const update = async (): Promise<void> => {
    if (!loaded && ![...catalog.servers.values()].some(({ definition }) => definition?.triggers.length)) return;
    loaded ??= import('./triggers.ts').then(({ Triggers }) => new Triggers(runtime, schedules));
    const triggers = await loaded;
    if (!durable.draining) triggers.update();
  };
  catalog.events.on('changed', () => {
    update().catch((error) => log.error(`Triggers could not be started: ${messageOf(error)}`));
  });
  runtime.onClose(async () => (await loaded)?.close());
  await update();
}
