import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { credentialsIn } from '../base/credentials.ts';
import { packageFile } from '../base/paths.ts';
import type { ServiceSettings } from '../workflow/definition/service-schema.ts';
import type { ConnectionEvents } from './connection.ts';
import { Connector } from './connector.ts';
import type { ServiceHost } from './service-host.ts';
import type { ChildOptions } from './stdio/child-transport.ts';

/** Loads what this kind of service needs, and gives the way to connect to it. */
export async function openConnector(
  id: string,
  settings: ServiceSettings,
  host: ServiceHost,
  childOptions: ChildOptions,
  events: ConnectionEvents,
): Promise<Connector> {
  // A service may print what it was given, whether that came from .env or was written in the file.
  for (const [name, value] of Object.entries({ ...settings.env, ...settings.headers })) {
    for (const secret of credentialsIn(value, [name], true))
      host.secrets.add(secret, `[secret ${name}]`, `servers/${id}.yaml`);
  }
  if (settings.url) {
    const url = new URL(settings.url);
    const { HttpTransport, SseTransport } = await import('./remote/http-transports.ts');
    const { Authorizer } = await import('./oauth/authorizer.ts');
    const authorizer = new Authorizer(id, settings, host);
    const ownFetch = await host.ownFetch?.();
    return new Connector(
      settings,
      (sse) => new (sse ? SseTransport : HttpTransport)(url, ownFetch ?? authorizer.newFetch()),
      events,
    );
  }
  const { ChildTransport } = await import('./stdio/child-transport.ts');
  const { dir } = host.workspace;
  const { script, command = process.execPath, args = [], env = {}, cwd = '' } = settings;
  const loader = pathToFileURL(packageFile('dist/services/script/register.js')).href;
  const front = script ? ['--import', loader, resolve(dir, script)] : [];
  const start = { command, args: [...front, ...args], env, cwd: resolve(dir, cwd) };
  return new Connector(settings, () => new ChildTransport(start, childOptions), events);
}
