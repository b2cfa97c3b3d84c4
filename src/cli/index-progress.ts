import { setTimeout } from 'node:timers/promises';
import type { Imported } from '../authoring/importers/imported.ts';
import { Secrets } from '../base/secrets.ts';
import { embedderOf } from '../models/embeddings.ts';
import { loadSettings } from '../runtime/settings.ts';
import { FolderWorkspace } from '../runtime/workspace/folder-workspace.ts';
import { openStateDir } from '../runtime/workspace/state-dir.ts';
import { DocumentFolder, SEES_ALL } from '../workflow/connections/documents/document-folder.ts';

const BAR_WIDTH = 30;
const REDRAW_MS = 100;
/** A log gets a line now and then in place of a bar that moves. */
const LOG_MS = 5000;

/** Indexes the folder of an import that has been saved, and adds what came of it to the import's report. */
export async function indexImported({ notes, skipped }: Imported, folder: string, workspaceDir: string): Promise<void> {
  const status = await indexWithProgress(folder, workspaceDir);
  const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? '' : 's'}`;
  notes.push(`Indexed ${count(status.documents, 'document')}, in ${count(status.passages, 'passage')}.`);
  if (status.embeddingFailure) notes.push(`Only keywords are searched for now. ${status.embeddingFailure}`);
  for (const { path, reason } of status.skipped) skipped.push({ what: path, reason });
}

/** The progress bar is on standard error. */
async function indexWithProgress(documents: string, workspaceDir: string) {
  openStateDir(workspaceDir);
  const workspace = new FolderWorkspace(workspaceDir, process.env);
  const [env, secrets] = [await workspace.env(), new Secrets()];
  const { limits, embeddings } = await loadSettings(await workspace.settings(), workspaceDir, env, secrets);
  const embedder = () => embedderOf(embeddings, { env, secrets, limits });
  const folder = new DocumentFolder({ documents }, { name: 'docs', workspaceDir, limits, embedder, addSecret() {} });
  const { isTTY } = process.stderr;
  try {
    let loggedAt = Date.now();
    for (let complete = false; !complete; ) {
      const asked = performance.now();
      const status = await folder.status(SEES_ALL);
      const done = status.documents + status.skipped.length;
      const total = done + status.waiting;
      const filled = '#'.repeat(Math.floor((BAR_WIDTH * done) / (total || 1)));
      const bar = `Indexing [${filled.padEnd(BAR_WIDTH, '.')}] ${done}/${total} files`;
      complete = status.complete;
      if (isTTY) process.stderr.write(`\r${bar}${complete ? '\n' : ''}`);
      else if (complete || Date.now() - loggedAt > LOG_MS) {
        console.error(bar);
        loggedAt = Date.now();
      }
      // Counting a large folder takes time from indexing it.
      if (!complete) await setTimeout(Math.max(REDRAW_MS, Math.min(total / 50, (performance.now() - asked) * 10)));
    }
    if (embeddings) console.error(`Sending the passages to ${embeddings.name}, for search by meaning.`);
    await folder.embedded();
    return await folder.status(SEES_ALL);
  } finally {
    await folder.close();
  }
}
