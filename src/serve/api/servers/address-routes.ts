import { ANONYMOUS, type Identity } from '../../../access/identity.ts';
import { mayReach } from '../../../access/rights.ts';
import { issuesOwnTokens } from '../../../access/sign-in-schema.ts';
import { stdioCommand } from '../../../authoring/clients/stdio-command.ts';
import { withIncluded } from '../../../catalog/key-patterns.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { serverStatuses, serverUrl } from '../../../runtime/server-status.ts';
import { baseUrlOf } from '../base-url.ts';
import { route } from '../route.ts';
import { noSuchServer } from './routes.ts';

/** What a client meets at an address when it brings no credential. */
type Welcome = 'sign-in' | 'key' | 'open';

function welcomeAt({ catalog, settings: { signIn } }: Runtime, id: string | undefined): Welcome {
  // With "signIn" set, /mcp refuses strangers even if it has public servers.
  if (catalog.endpoint(id)?.reachableBy(ANONYMOUS) && !(id === undefined && signIn)) return 'open';
  return signIn?.tokens || issuesOwnTokens(signIn) ? 'sign-in' : 'key';
}

/** The patterns of a key for one server, and whether that key or a stranger gets all of its tools. */
function keyFor({ catalog }: Runtime, id: string) {
  const allow = withIncluded(catalog, [`${id}/*`]);
  const holder: Identity = { ...ANONYMOUS, role: 'caller', allow };
  const server = catalog.servers.get(id);
  const tools = server ? catalog.composition.of(server).index.all : [];
  const isPrivate =
    !server || !mayReach(ANONYMOUS, server) || tools.some((tool) => tool.usableBy(holder) && !tool.usableBy(ANONYMOUS));
  return { allow, isPrivate, restrictedTools: tools.filter((tool) => !tool.usableBy(holder)).length };
}

export const addressRoutes = [
  route('GET /api/servers/:id/address', {
    role: 'viewer',
    handle(context) {
      const { runtime, params } = context;
      const { id, name, url, tools, health } =
        serverStatuses(runtime, baseUrlOf(context)).find((server) => server.id === params.id) ??
        noSuchServer(runtime, params.id);
      const stdio = stdioCommand(id, runtime.workspace.dir);
      return { id, name, url, stdio, tools, isDisabled: health.status === 'disabled', ...keyFor(runtime, id) };
    },
  }),

  route('GET /api/addresses', {
    role: 'caller',
    handle(context) {
      const { runtime, identity } = context;
      const baseUrl = baseUrlOf(context);
      const servers = [...runtime.catalog.servers.values()]
        .filter((server) => server.access !== 'admin' && !server.settings.disabled && mayReach(identity, server))
        .map(({ id, name, settings: { description } }) => {
          return { id, name, description, url: serverUrl(baseUrl, id), welcome: welcomeAt(runtime, id) };
        })
        .sort((a, b) => (a.id < b.id ? -1 : 1));
      return { all: { url: `${baseUrl}/mcp`, welcome: welcomeAt(runtime, undefined) }, servers };
    },
  }),
];
