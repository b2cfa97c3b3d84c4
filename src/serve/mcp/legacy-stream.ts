import { EventStream } from '../http/event-stream.ts';
import type { Exchange } from './exchange.ts';
import { type ListName, listChanged, watchLists } from './list-changes.ts';
import type { Session } from './sessions.ts';
import { resourceUpdated, Subscriptions } from './subscriptions.ts';

/** The GET stream on which a legacy client hears of changes. */
export function openLegacyStream(exchange: Exchange, session: Session): void {
  const { shared, response, id, identity } = exchange;
  const { catalog } = shared.runtime;
  shared.streams.add(exchange, () => response.end());
  const stream = new EventStream(exchange);
  const notify = (list: ListName): void => stream.send('message', JSON.stringify(listChanged(list)));
  stream.onClose(watchLists(catalog, id, notify));
  stream.onClose(shared.sessions.onEnd(session, () => stream.close()));
  const subscriptions = new Subscriptions({ runtime: shared.runtime, id, identity }, (uri) =>
    stream.send('message', JSON.stringify(resourceUpdated(uri))),
  );
  const follow = (): void =>
    void shared.preferences
      .subscribed(session.id)
      .then((uris) => subscriptions.set(uris))
      .catch(() => stream.close());
  stream.onClose(shared.preferences.onChange(session.id, follow));
  stream.onClose(() => subscriptions.close());
  follow();
  // It may be coming back after a restart, having missed a change.
  if (catalog.changedAt > session.issuedAt) notify('tools');
}
