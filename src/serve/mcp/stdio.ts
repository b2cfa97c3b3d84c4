import type { Notification } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { Identity } from '../../access/identity.ts';
import { messageOf } from '../../base/errors.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { type Binding, bindServer } from './bind-server.ts';
import { LineTransport } from './line-transport.ts';
import { listChanged, watchLists } from './list-changes.ts';
import { connectionPreferences } from './preferences.ts';
import { listenedTo, resourceUpdated, Subscriptions } from './subscriptions.ts';

/** Serves one server on standard input and output, until the client closes them. */
export function serveOverStdio(runtime: Runtime, id: string, identity: Identity): Promise<void> {
  return new Promise((onClosed) => {
    const transport = new LineTransport({
      limits: runtime.limits,
      caller: identity.caller.id,
      // A client that quits has not cancelled its tasks.
      beforeClosing: () => runtime.durable.handOver(),
      onClosed,
    });
    const open = ({ era }: { era: Binding['era'] }) => {
      const notify = (message: Notification): void => void server.notification(message).catch(() => {});
      const subscriptions = new Subscriptions({ runtime, id, identity }, (uri) => notify(resourceUpdated(uri)));
      const server = bindServer({
        runtime,
        id,
        identity,
        via: 'stdio',
        era,
        preferences: connectionPreferences(subscriptions),
        received: transport.unanswered.get,
      });
      const stopWatching = watchLists(runtime.catalog, id, (list) => notify({ method: listChanged(list).method }));
      transport.era = era;
      if (era === 'modern') {
        transport.onListening = () =>
          void subscriptions
            .set(transport.listening().flatMap(listenedTo))
            .catch((error) => runtime.log.warn(messageOf(error)));
        transport.onListening();
      }
      server.onclose = () => {
        stopWatching();
        subscriptions.close();
      };
      return server;
    };
    serveStdio(open, { transport, onerror: (error) => runtime.log.debug(error.message) });
  });
}
