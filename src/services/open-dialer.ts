import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { credentialsIn } from '../base/credentials.ts';
import { packageFile } from '../base/paths.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { Dialer } from './dialer.ts';
import type { LinkEvents } from './link.ts';
import type { ServiceSettings } from './service-schema.ts';
import type { ChildSurroundings } from './stdio/child-wire.ts';

/** Loads what this kind of service needs, and gives the way to connect to it. */
export async function openDialer(
  id: string,
  settings: ServiceSettings,
  runtime: Runtime,
  around: ChildSurroundings,
  events: LinkEvents,
): Promise<Dialer> {
  // A service may print what it was given, whether that came from .env or was written in the file.
  for (const [name, value] of Object.entries({ ...settings.env, ...settings.headers })) {
    for (const secret of credentialsIn(value, [name], true))
      runtime.secrets.add(secret, `[secret ${name}]`, `servers/${id}.yaml`);
  }
  if (settings.url) {
    const url = new URL(settings.url);
    const { HttpWire, SseWire } = await import('./remote/http-wires.ts');
    const { Authorizer } = await import('./oauth/authorizer.ts');
    const authorizer = new Authorizer(id, settings, runtime);
    return new Dialer(settings, (sse) => new (sse ? SseWire : HttpWire)(url, authorizer.newFetch()), events);
  }
  const { ChildWire } = await import('./stdio/child-wire.ts');
  const { dir } = runtime.workspace;
  const { script, command = process.execPath, args = [], env = {}, cwd = '' } = settings;
  const loader = pathToFileURL(packageFile('dist/services/script/register.js')).href;
  const front = script ? ['--import', loader, resolve(dir, script)] : [];
  const start = { command, args: [...front, ...args], env, cwd: resolve(dir, cwd) };
  return new Dialer(settings, () => new ChildWire(start, around), events);
}
