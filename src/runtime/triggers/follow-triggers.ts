import type { Runtime } from '../runtime.ts';
import { enabledTriggers } from './live-trigger.ts';
import { Triggers } from './triggers.ts';

/** Fires the files' triggers from now on. Nothing is started until a file has one. */
export function followTriggers(runtime: Runtime, { schedules }: { schedules: boolean }): void {
  const { catalog, durable } = runtime;
  let triggers: Triggers | undefined;
  const update = (): void => {
    if (durable.draining || (!triggers && enabledTriggers(catalog).length === 0)) return;
    triggers ??= new Triggers(runtime, schedules);
    triggers.update();
  };
  catalog.events.on('changed', update);
  runtime.onClose(() => triggers?.close());
  update();
}
