import { packageFile } from '../../base/paths.ts';
import type { ServerAddress } from './client-config.ts';

/** How a client starts one server itself, with this Node.js and this copy of Patchbay. */
export function stdioCommand(id: string, workspaceDir: string): ServerAddress['stdio'] {
  return { command: process.execPath, args: [packageFile('dist/cli/main.js'), 'stdio', id, '--dir', workspaceDir] };
}
