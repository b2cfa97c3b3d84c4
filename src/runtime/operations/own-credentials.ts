import type { Identity } from '../../access/identity.ts';
import { mayReach } from '../../access/rights.ts';
import { PatchbayError } from '../../base/errors.ts';
import type { Slot } from '../../services/personal/personal-credentials.ts';
import { type CredentialSummary, listCredentials } from '../../store/personal-credentials.ts';
import type { PersonalTarget } from '../../workflow/connections/personal.ts';
import { type Connectable, connectables, findConnectable, targetIfReadable } from '../personal-targets.ts';
import type { Runtime } from '../runtime.ts';

// What people do with their own credentials, through the API, the command line or the library. None gives a token back.

const LONGEST_TOKEN = 8192;

/** A server that the caller cannot reach may still serve them, through one that includes or calls its tools. */
function connectablesFor({ catalog }: Runtime, identity: Identity): Connectable[] {
  const all = connectables(catalog);
  if (all.every(({ server }) => mayReach(identity, server))) return all;
  const reachable = [...catalog.servers.values()].filter((server) => mayReach(identity, server));
  const entries = reachable.flatMap((server) => catalog.composition.of(server).forCallers.all);
  const used = new Set(entries.filter((entry) => entry.usableBy(identity)));
  for (const { tool } of used) {
    for (const reference of tool.calls ?? []) {
      const called = catalog.composition.find(reference);
      if (called) used.add(called);
    }
  }
  const servers = new Set([...reachable, ...[...used].map(({ server }) => server)]);
  return all.filter(({ server }) => servers.has(server));
}

export function slotFor(runtime: Runtime, identity: Identity, server: string, connection: string): Slot {
  const target = findConnectable(connectablesFor(runtime, identity), server, connection).target();
  return { caller: identity.caller, server, target };
}

export function describeCredential({ server, name }: Connectable, target: PersonalTarget, rows: CredentialSummary[]) {
  const row = rows.find(
    (one) => one.server === server.id && one.connection === name && one.audience === target.audience,
  );
  return {
    server: server.id,
    serverName: server.name,
    connection: name,
    origin: target.origin,
    method: target.app || target.remote ? ('oauth' as const) : ('token' as const),
    connected: !!row?.connected_at && !row.refused_at,
    refused: !!row?.connected_at && !!row.refused_at,
    connectedAt: row?.connected_at ? new Date(row.connected_at).toISOString() : null,
  };
}

export type OwnConnection = ReturnType<typeof describeCredential>;

export async function listOwn(runtime: Runtime, identity: Identity): Promise<OwnConnection[]> {
  const rows = await listCredentials(runtime.store.db, { caller_id: identity.caller.id });
  return connectablesFor(runtime, identity).flatMap((connectable) => {
    const target = targetIfReadable(connectable);
    return target ? describeCredential(connectable, target, rows) : [];
  });
}

/** For admins. */
export async function listConnected({ store }: Pick<Runtime, 'store'>) {
  return (await listCredentials(store.db)).flatMap(
    ({ caller_id, caller, server, connection, connected_at, refused_at }) =>
      connected_at
        ? {
            callerId: caller_id,
            caller,
            server,
            connection,
            connectedAt: new Date(connected_at).toISOString(),
            refused: !!refused_at,
          }
        : [],
  );
}

export async function pasteToken(runtime: Runtime, identity: Identity, slot: Slot, pasted: string): Promise<void> {
  const token = pasted.trim();
  // A shorter one could not be masked: it would be found in any text.
  if (token.length < 3 || token.length > LONGEST_TOKEN || /[^ -~]/.test(token)) {
    const rule = `A token is one line of 3 to ${LONGEST_TOKEN} ASCII characters.`;
    throw new PatchbayError('invalid_request', `${rule} Copy it again, with nothing around it.`);
  }
  await (await runtime.personal.stored(slot)).paste(token, identity);
  await afterConnecting(runtime, slot);
}

/** A service that lists its tools only to someone who has signed in can do so now. */
export async function afterConnecting({ catalog }: Runtime, { server, caller, target }: Slot): Promise<void> {
  if (target.name !== 'service') return;
  for (const provider of catalog.servers.get(server)?.providers ?? []) await provider.callerConnected?.(caller);
}
