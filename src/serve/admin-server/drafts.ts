import { createHash } from 'node:crypto';
import { PatchbayError } from '../../base/errors.ts';
import { suggestName } from '../../base/nearest-name.ts';
import type { Runtime } from '../../runtime/runtime.ts';

/** A server file as an assistant gives it: whole, as changes to the saved one, or by its id alone. */
export interface Draft {
  id: string;
  source?: string;
  edits?: { old: string; new: string }[];
}

/** Names a text. A version number would not do, since a broken edit changes the file and gets none. */
export const revisionOf = (source: string): string => createHash('sha256').update(source).digest('hex').slice(0, 12);

export async function savedSource({ workspace }: Runtime, id: string): Promise<string> {
  const files = await workspace.servers();
  const source = files.get(id);
  if (source !== undefined) return source;
  throw new PatchbayError('not_found', `There is no server file "${id}". ${suggestName(id, files.keys())}`.trimEnd());
}

/** The saved text, if it is still that revision; without a revision, `null`, if there is still no file. */
export async function sourceAt(runtime: Runtime, id: string, revision: string | undefined): Promise<string | null> {
  if (revision === undefined) {
    if (!(await runtime.workspace.servers()).has(id)) return null;
    throw new PatchbayError('conflict', `The server "${id}" exists. To change it, give the revision from read_server.`);
  }
  const source = await savedSource(runtime, id);
  if (revisionOf(source) === revision) return source;
  throw new PatchbayError('conflict', `The server "${id}" has changed since it was read. Call read_server again.`);
}

export async function textOfDraft(runtime: Runtime, { id, source, edits }: Draft): Promise<string> {
  if (source !== undefined && edits)
    throw new PatchbayError('invalid_arguments', 'Give "source" or "edits", not both.');
  let text = source ?? (await savedSource(runtime, id));
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  for (const [index, edit] of (edits ?? []).entries()) {
    const parts = text.split(edit.old.replace(/\r?\n/g, newline));
    if (parts.length !== 2) {
      const fault = parts.length < 2 ? 'is not in the file. Copy it exactly' : 'occurs more than once. Give more of it';
      throw new PatchbayError('invalid_arguments', `The "old" text of edit ${index + 1} ${fault}.`);
    }
    text = parts.join(edit.new.replace(/\r?\n/g, newline));
  }
  return text;
}
