import { localIdentity } from '../access/identity.ts';
import { removeCredentials } from '../access/personal-credentials.ts';
import { PatchbayError } from '../base/errors.ts';
import { suggestName } from '../base/nearest-name.ts';
import type { Catalog } from '../catalog/catalog.ts';
import type { LiveServer } from '../catalog/live-server.ts';
import { serviceTarget } from '../services/personal/service-target.ts';
import { listCredentials } from '../store/personal-credentials.ts';
import type { Store } from '../store/store.ts';
import type { PersonalTarget } from '../workflow/connections/personal.ts';

export interface Connectable {
  server: LiveServer;
  name: string;
  /** Throws when its settings cannot be read, as when a variable is unset. */
  target(): PersonalTarget;
}

/** Every live connection and service that callers use with their own credentials. */
export function connectables({ servers }: Catalog): Connectable[] {
  return [...servers.values()].flatMap((server) => {
    const { connections = [], service } = server.definition ?? {};
    const found = connections
      .filter(({ isPersonal }) => isPersonal)
      .map((connection) => ({
        server,
        name: connection.name,
        target: () => connection.get().personal as PersonalTarget,
      }));
    if (!service || !server.settings.service?.personal) return found;
    return [...found, { server, name: 'service', target: () => serviceTarget(service.resolve()) }];
  });
}

export function findConnectable(among: Connectable[], id: string, name: string): Connectable {
  const found = among.find((one) => one.server.id === id && one.name === name);
  if (found) return found;
  const known = among.map((one) => `${one.server.id}/${one.name}`);
  const cause = `There is no connection ${id}/${name} that takes your own credential.`;
  throw new PatchbayError('not_found', `${cause} ${suggestName(`${id}/${name}`, known)}`.trimEnd());
}

export function targetIfReadable({ target }: Connectable): PersonalTarget | undefined {
  try {
    return target();
  } catch {
    // Its server's problems say why.
    return undefined;
  }
}

/** A credential is never sent to a new origin. Deleting it too means that changing the origin back does not revive it. */
export async function voidMovedCredentials(catalog: Catalog, store: Store, id: string): Promise<void> {
  for (const connectable of connectables(catalog).filter(({ server }) => server.id === id)) {
    const rows = await listCredentials(store.db, { server: id, connection: connectable.name });
    const target = rows.length > 0 && targetIfReadable(connectable);
    for (const row of rows) {
      if (target && row.audience !== target.audience)
        await removeCredentials(store, { id: row.id }, localIdentity(), 'the origin changed');
    }
  }
}
