import { isUtf8 } from 'node:buffer';
import { unwatchFile, watchFile } from 'node:fs';
import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import type { ReadResourceResult } from '@modelcontextprotocol/server';
import mime from 'mime';
import { PatchbayError } from '../base/errors.ts';
import { raiseLimit } from '../base/limits.ts';
import { formatBytes } from '../base/quantities.ts';
import { formatOf } from '../workflow/connections/documents/formats/formats.ts';
import { joinPassages } from '../workflow/connections/documents/reading/passages.ts';
import { Reader } from '../workflow/connections/documents/reading/reader.ts';
import type { ServerSettings } from '../workflow/definition/server-schema.ts';
import type { OperationContext } from '../workflow/tools/operation.ts';
import { type Computed, completionOf, type ResourceShape } from './documents.ts';
import { type FolderSource, type FolderView, shownTo } from './folder-guards.ts';

const WATCH_MS = 1000;

/** Hidden files are never served, so a folder that holds `.env` or `.git` does not give them away. */
const isHidden = (name: string): boolean => name.startsWith('.');

/** PDF and Office files are given as their text. One that is text already is given as it is. */
const isConverted = (path: string): boolean => formatOf(path)?.isText === false;

/** It has a process only while it reads. */
const reader = new Reader();

/** Serves the files in a folder, each at `<uri><relative path>`. */
export function folderResource(
  {
    key,
    name,
    settings,
  }: Pick<Computed<ResourceShape & Pick<ServerSettings, 'clientCache'>>, 'key' | 'name' | 'settings'>,
  folder: string,
  view?: FolderView,
): FolderSource {
  const prefix = (settings.uri ?? `docs://${name}`).replace(/\/?(\{[^}]*\})?$/, '/');
  const uriTemplate = `${prefix}{+path}`;
  const pathOf = (uri: string): string => percentDecode(uri.slice(prefix.length));
  const typeOf = (path: string): string | undefined =>
    settings.mimeType ?? (isConverted(path) ? 'text/markdown' : (mime.getType(path) ?? undefined));
  const files = async (run?: OperationContext): Promise<string[]> => {
    const [root, paths] = await Promise.all([realpath(folder), filesUnder(folder)]).catch(() => {
      throw new PatchbayError('not_found', `The folder of the resource "${key}" cannot be read. Check its "folder".`);
    });
    const isShown = await shownTo(view, run);
    return paths.filter((path) => isShown(join(root, path)));
  };
  const fileAt = async (path: string, run?: OperationContext): Promise<string | undefined> => {
    const [file, isShown] = await Promise.all([fileInside(folder, path).catch(() => undefined), shownTo(view, run)]);
    return file !== undefined && isShown(file) ? file : undefined;
  };
  const { clientCache } = settings;
  return {
    key,
    name,
    // What only some may see must not be shared by a cache on the way to the client.
    settings: view && typeof clientCache === 'object' ? { ...settings, clientCache: clientCache.for } : settings,
    through: (callers) => folderResource({ key, name, settings }, folder, callers),
    list: async () =>
      (await files()).map((path) => ({
        name: path,
        uri: prefix + path.split('/').map(encodeURIComponent).join('/'),
        mimeType: typeOf(path),
      })),
    templates: async () => [{ name, title: settings.title, description: settings.description, uriTemplate }],
    completion(template, argument) {
      if (template !== uriTemplate) return undefined;
      return completionOf(`resources/${name}`, argument, async (args, run) =>
        (await files(run)).filter((path) => path.startsWith(String(args.path))),
      );
    },
    async match(uri) {
      if (!uri.startsWith(prefix)) return undefined;
      const path = pathOf(uri);
      return {
        args: { path },
        read: { name, run: async (_args, run) => read(await fileAt(path, run), path, uri, typeOf(path), run) },
      };
    },
    watch: (uri, changed) => watch(fileAt(pathOf(uri)), changed),
  };
}

/** Polls, which also sees a file that an editor replaces, and one on a network share. */
function watch(found: Promise<string | undefined>, changed: () => void): () => void {
  const watching = found.then(
    (file) => {
      if (file) watchFile(file, { interval: WATCH_MS, persistent: false }, changed).setMaxListeners(0);
      return file;
    },
    () => undefined,
  );
  return () => void watching.then((file) => file && unwatchFile(file, changed));
}

async function filesUnder(folder: string): Promise<string[]> {
  const paths: string[] = [];
  const walk = async (prefix: string): Promise<void> => {
    for (const entry of await readdir(join(folder, prefix), { withFileTypes: true })) {
      if (isHidden(entry.name)) continue;
      if (entry.isDirectory()) await walk(`${prefix}${entry.name}/`);
      else if (entry.isFile()) paths.push(prefix + entry.name);
    }
  };
  await walk('');
  return paths.sort();
}

async function read(
  file: string | undefined,
  path: string,
  uri: string,
  mimeType: string | undefined,
  { limits, allowance, cancellation }: OperationContext,
): Promise<ReadResourceResult> {
  const limit = limits.reply;
  const stats = file === undefined ? undefined : await stat(file);
  if (file === undefined || !stats?.isFile()) throw new PatchbayError('not_found', `There is no resource ${uri}.`);
  if (stats.size > limit) {
    throw new PatchbayError('limit_exceeded', `${path} is larger than ${formatBytes(limit)}. ${raiseLimit('reply')}`);
  }
  allowance.take(stats.size);
  const converted = isConverted(path) ? await cancellation.race(reader.read(file, limits)) : undefined;
  if (converted?.document) {
    const text = joinPassages(converted.document.passages);
    allowance.take(text.length);
    return { contents: [{ uri, mimeType, text }] };
  }
  const bytes = await readFile(file);
  const body =
    isUtf8(bytes) && !bytes.includes(0)
      ? { text: new TextDecoder().decode(bytes) }
      : { blob: bytes.toString('base64') };
  if (!converted) return { contents: [{ uri, mimeType, ...body }] };
  // A scan is still of use to a client that can look at it.
  const why = { uri, mimeType: 'text/plain', text: `${path} cannot be given as text. ${converted.problem}` };
  return { contents: [{ uri, mimeType: mime.getType(path) ?? undefined, ...body }, why] };
}

/** Judged by where the path really leads, after `..` and links. */
async function fileInside(folder: string, path: string): Promise<string | undefined> {
  if (path.split(/[/\\]/).some(isHidden)) return undefined;
  const root = (await realpath(folder)) + sep;
  const file = await realpath(join(root, path));
  return file.startsWith(root) && !file.slice(root.length).split(sep).some(isHidden) ? file : undefined;
}
