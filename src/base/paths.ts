import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const packageRoot = fileURLToPath(new URL('../..', import.meta.url));

/** A file that ships in the package. Worker threads and child processes start from `packageFile('dist/…')`. */
export const packageFile = (path: string): string => join(packageRoot, path);

/** What a message calls the file that variables are read from, which `--env` may have chosen. */
export const envFileName = (): string => basename(process.env.PATCHBAY_ENV_FILE || '.env');
