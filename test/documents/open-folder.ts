import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { packageFile } from '../../src/base/paths.ts';
import { SEES_ALL } from '../../src/workflow/connections/documents/document-folder.ts';
import { makeWorkspace, openWorkspace } from '../support/workspace.ts';

const SERVER = readFileSync(packageFile('starter/servers/handbook.yaml'), 'utf8');

/** A workspace whose server `docs` has the three tools, on these files in handbook/. */
export function folderWorkspace(documents, { allow, settings = '' } = {}) {
  const files = Object.entries(documents).map(([path, content]) => [`handbook/${path}`, content]);
  const server = allow ? SERVER.replace('./handbook\n', `./handbook\n    allow: ${JSON.stringify(allow)}\n`) : SERVER;
  return makeWorkspace({ 'servers/docs.yaml': server, 'patchbay.yaml': settings, ...Object.fromEntries(files) });
}

/** Opens it once its index is whole. */
export async function openFolder(documentsOrDir, options) {
  const opened = await openWorkspace(
    typeof documentsOrDir === 'string' ? documentsOrDir : folderWorkspace(documentsOrDir, options),
  );
  const status = () => opened.runtime.catalog.servers.get('docs').definition.connections[0].get().status(SEES_ALL);
  await expect.poll(async () => (await status()).complete, { timeout: 60_000 }).toBe(true);
  const tool = (name) => (args, identity) => opened.call(`docs/${name}`, args, identity && { identity });
  const search = tool('search_documents');
  const paths = async (query, identity) => (await search({ query }, identity)).data.passages.map(({ path }) => path);
  return { ...opened, status, search, paths, read: tool('read_document'), list: tool('list_documents') };
}
