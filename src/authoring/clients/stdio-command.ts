import { resolve } from 'node:path';
import { packageFile } from '../../base/paths.ts';
import type { ServerAddress } from './client-config.ts';

/** How a client starts one server itself, with this Node.js and this copy of Patchbay. */
export function stdioCommand(id: string, workspaceDir: string): ServerAddress['stdio'] {
  const args = [packageFile('dist/cli/main.js'), 'stdio', id, '--dir', workspaceDir];
  const envFile = process.env.PATCHBAY_ENV_FILE;
  return { command: process.execPath, args: envFile ? [...args, '--env', resolve(workspaceDir, envFile)] : args };
}
