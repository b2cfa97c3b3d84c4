import { lstatSync, readdirSync, realpathSync, type Stats } from 'node:fs';
import { extname, join, sep } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { formatOf } from '../formats/formats.ts';
import { type ReadingLimits, sizeProblem } from '../reading/reader.ts';

const ENTRIES_PER_TURN = 1000;
const NEWER_FORMAT: Record<string, string> = {
  '.doc': '.docx',
  '.odt': '.docx',
  '.rtf': '.docx',
  '.xls': '.xlsx',
  '.ods': '.xlsx',
  '.ppt': '.pptx',
  '.odp': '.pptx',
};

export interface FoundFile {
  /** From the folder, with `/` on every system. */
  path: string;
  stamp: string;
  modified: number;
  /** Why it is skipped unread. */
  problem?: string;
}

interface Visitor {
  /** Called before the folder is read. */
  folder(path: string, inode: number): void;
  file(file: FoundFile): void;
}

/** Hidden files are left out without a word, so a folder that holds `.env` or `.git` does not give them away. */
const isIgnored = (name: string): boolean =>
  name.startsWith('.') || /^(node_modules|Thumbs\.db|desktop\.ini|__MACOSX)$/.test(name);

/** Links are never followed: one inside the folder would give a file a second path, which `allow` might not name. */
function linkProblem(root: string, file: string): string {
  try {
    if (realpathSync(file).startsWith(root + sep))
      return 'It is a link. What it leads to is indexed under its own path.';
  } catch {}
  return 'It is a link that leaves the folder.';
}

function fileProblem(name: string, stats: Stats, limits: ReadingLimits): string | undefined {
  if (name.startsWith('~$')) return 'It is the lock file of a document that is open in Office.';
  if (!stats.isFile()) return 'It is not an ordinary file.';
  if (formatOf(name)) return sizeProblem(stats.size, limits);
  const newer = NEWER_FORMAT[extname(name).toLowerCase()];
  return `Its format is not one that is read.${newer ? ` Save it as ${newer}.` : ''}`;
}

/** Looks through the folder, in turns with other work. Throws if the folder itself cannot be read. */
export async function scan(root: string, limits: ReadingLimits, visit: Visitor): Promise<void> {
  let seen = 0;
  const walk = async (prefix: string, inode: number): Promise<void> => {
    const folder = join(root, prefix, sep);
    visit.folder(folder, inode);
    for (const name of readdirSync(folder)) {
      if (isIgnored(name)) continue;
      if (++seen % ENTRIES_PER_TURN === 0) await setImmediate();
      const path = prefix + name;
      try {
        const stats = lstatSync(folder + name);
        if (stats.isDirectory()) await walk(`${path}/`, stats.ino);
        else {
          const problem = stats.isSymbolicLink() ? linkProblem(root, folder + name) : fileProblem(name, stats, limits);
          visit.file({
            path,
            stamp: problem ?? `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`,
            modified: Math.round(stats.mtimeMs),
            problem,
          });
        }
      } catch (error) {
        const { code } = Object(error);
        const misnamed = name.includes('\ufffd');
        const problem = misnamed
          ? 'Its name is not UTF-8. Rename it.'
          : `It cannot be opened (${code}). Check its permissions.`;
        if (code !== 'ENOENT' || misnamed) visit.file({ path, stamp: problem, modified: 0, problem });
      }
    }
  };
  await walk('', lstatSync(root).ino);
}
