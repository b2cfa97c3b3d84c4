import { existsSync } from 'node:fs';
import { join } from 'node:path';

export const isWorkspace = (dir: string): boolean =>
  ['servers', 'patchbay.yaml'].some((name) => existsSync(join(dir, name)));
