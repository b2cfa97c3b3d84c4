import { PatchbayError } from '../base/errors.ts';
import { valueAt } from '../base/value-paths.ts';
import type { Connection } from '../workflow/connections/connection.ts';
import type { Viewer } from '../workflow/connections/documents/document-folder.ts';
import { isDocuments } from '../workflow/connections/documents/kind.ts';
import type { ResourceSource } from '../workflow/tools/operation.ts';
import type { LiveServer } from './live-server.ts';

// A rule on documents is about the files, so it holds in every `folder` resource of the workspace that reaches them.

export type Guard = Connection<'documents'>;

/** What one caller may see of any folder. */
export interface FolderView extends Viewer {
  guards: readonly Guard[];
}

export interface FolderSource extends ResourceSource {
  through(view: FolderView): ResourceSource;
}

export const isFolder = (source: ResourceSource): source is FolderSource => 'through' in source;

export function guardsIn(servers: Iterable<LiveServer>): Guard[] {
  return [...servers].flatMap(({ definition }) => {
    const connections: Connection[] = definition?.connections ?? [];
    return connections
      .filter(isDocuments)
      .filter(({ name }) => valueAt(definition?.file.data, ['connections', name, 'allow']));
  });
}

/** Judges a file by its real path. A `run` is asked in the view's place, so that its record is withheld from others. */
export async function shownTo(view: FolderView | undefined, run?: Viewer): Promise<(file: string) => boolean> {
  if (!view) return () => true;
  const each = await Promise.all(view.guards.map(rulesOf));
  return (file) => each.every((rulesOn) => rulesOn(file).every((rule) => (run ?? view).admits(rule)));
}

async function rulesOf(guard: Guard) {
  try {
    return await guard.get().rulesByFile();
  } catch (cause) {
    const message = `No folder is served while the connection "${guard.name}", whose rules may cover it, cannot be opened.`;
    throw new PatchbayError('invalid_definition', `${message} See "patchbay check".`, { cause });
  }
}
