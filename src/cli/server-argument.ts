import { PatchbayError } from '../base/errors.ts';
import { suggestName } from '../base/nearest-name.ts';
import type { LiveServer } from '../catalog/live-server.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { formatProblem, invalidDefinition, isError } from '../workflow/definition/problems.ts';

/** The live server that a command names. If its file is broken, that is said, even though an older version serves. */
export function namedServer({ catalog, reloader }: Runtime, id: string): LiveServer {
  const server = catalog.servers.get(id);
  const errors = reloader.files.get(id)?.problems.filter(isError) ?? [];
  if (!server && errors.length > 0) throw invalidDefinition(errors);
  if (!server)
    throw new PatchbayError(
      'not_found',
      `There is no server "${id}". ${suggestName(id, reloader.files.keys())}`.trimEnd(),
    );
  if (server.settings.disabled)
    throw new PatchbayError('service_unavailable', `The server "${id}" is disabled. Remove "disabled" from its file.`);
  if (errors.length > 0)
    console.error(`${errors.map(formatProblem).join('\n')}\nUsing version ${server.version}, the last that loaded.`);
  return server;
}
