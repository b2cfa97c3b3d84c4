import { matchesGlob } from '../../../base/glob.ts';

/** The part of a folder that a request covers. */
export interface Scope {
  /** The patterns under `allow` whose rules the caller does not meet. */
  hidden: string[];
  folder?: string;
}

/** A path as people may write it, in one form: `.\HR\` and `hr` are the same. */
export const comparable = (path: string): string =>
  path
    .normalize('NFC')
    .toLowerCase()
    .split(/[/\\]/)
    .filter((name) => name && name !== '.')
    .join('/');

/** Any depth of folders includes none, and a pattern that names a folder covers all that is in it. */
function globsOf(pattern: string): string[] {
  const [first = '', ...rest] = (comparable(pattern) || '*').split('**/');
  const globs = rest.reduce((starts, part) => starts.flatMap((start) => [start + part, `${start}*/${part}`]), [first]);
  return globs.flatMap((glob) => [glob, `${glob}/*`]);
}

export function matchesAny(patterns: string[]): (path: string) => boolean {
  const globs = patterns.flatMap(globsOf);
  return (path) => {
    const plain = comparable(path);
    return globs.some((glob) => matchesGlob(glob, plain));
  };
}

export function isInScope({ hidden, folder = '' }: Scope): (path: string) => boolean {
  const start = comparable(folder);
  const isHidden = matchesAny(hidden);
  return (path) =>
    (!start || `${comparable(path)}/`.startsWith(`${start}/`)) && (hidden.length === 0 || !isHidden(path));
}
