import { isAbsolute, relative } from 'node:path';

export function leadsOutside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return /^\.\.($|[\\/])/.test(way) || isAbsolute(way);
}
