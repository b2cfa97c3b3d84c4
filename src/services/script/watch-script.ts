import { basename, dirname, relative } from 'node:path';
import { watch } from 'chokidar';
import { messageOf } from '../../base/errors.ts';
import type { ServiceLog } from '../service-log.ts';

const SETTLE_MS = 100;
const CODE = /\.[cm]?[jt]s$/;

/** Tells when code in the script's folder changes. Data does not count: the service may write it itself. */
export function watchScript(script: string, log: ServiceLog, onChange: (file: string) => void): () => Promise<void> {
  const folder = dirname(script);
  let timer: NodeJS.Timeout | undefined;
  const watcher = watch(folder, {
    ignoreInitial: true,
    ignored: (path, stats) =>
      /(^|[\\/])(node_modules$|\.[^.])/.test(relative(folder, path)) || (!!stats?.isFile() && !CODE.test(path)),
  });
  watcher.on('all', (_event, path) => {
    if (!CODE.test(path)) return;
    clearTimeout(timer);
    timer = setTimeout(() => onChange(basename(path)), SETTLE_MS);
  });
  watcher.on('error', (error) => log.add('patchbay', `Edits will not restart it: ${messageOf(error)}`));
  return () => {
    clearTimeout(timer);
    return watcher.close();
  };
}
