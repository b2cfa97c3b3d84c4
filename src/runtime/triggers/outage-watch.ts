import { changeState, readStates } from '../../store/triggers.ts';
import type { Runtime } from '../runtime.ts';
import { serviceDown } from './events.ts';
import { fire, prepareFiring } from './fire.ts';
import { hears, type LiveTrigger } from './live-trigger.ts';

const RENEW_MS = 2000;
/** An outage is over when no process has seen it for this long, so a service that keeps crashing gives one alert. */
const OVER_MS = 10_000;

/** Fires `service.down` once for each outage, however many processes see it. */
export async function announceOutages(runtime: Runtime, triggers: LiveTrigger[]): Promise<void> {
  const { catalog, store, baseUrl } = runtime;
  const lastSeen = await readStates<number>(store.db, 'outage');
  for (const server of catalog.servers.values()) {
    const listening = server.settings.service ? triggers.filter((trigger) => hears(trigger, server.id)) : [];
    if (listening.length === 0) continue;
    const { status, lastError = '' } = server.providers.findLast(({ ready }) => ready)?.health?.() ?? {};
    const seen = lastSeen.get(server.id);
    const age = Date.now() - (seen ?? 0);
    if (status === 'down' && age > RENEW_MS) {
      const event = serviceDown(baseUrl, server.id, lastError);
      const firings = seen === undefined ? listening.map((trigger) => prepareFiring(runtime, trigger, event)) : [];
      await fire(runtime, changeState('outage', server.id, seen, Date.now()), firings);
    } else if ((status === 'healthy' || status === 'degraded') && seen !== undefined && age > OVER_MS) {
      await changeState('outage', server.id, seen, undefined)(store.db);
    }
  }
}
