import { statSync } from 'node:fs';
import { basename, isAbsolute, relative, resolve, sep } from 'node:path';
import { stringify } from 'yaml';
import { PatchbayError } from '../../../base/errors.ts';
import { escapeTemplate } from '../../../workflow/expression/template.ts';
import { MOST_PASSAGES } from '../../../workflow/steps/search/search.ts';
import type { Imported } from '../imported.ts';

export interface DocumentsImport {
  /** Absolute, or from the workspace. */
  folder: string;
  id: string;
  workspaceDir: string;
}

const CONNECTION = 'docs';

function tool(description: string, kind: string, properties: Record<string, object>, required?: string[]) {
  const settings = Object.fromEntries(Object.keys(properties).map((name) => [name, `\${{ args.${name} }}`]));
  return {
    description,
    input: { type: 'object', properties, required },
    steps: [{ [kind]: { connection: CONNECTION, ...settings } }],
  };
}

export function importDocuments({ folder, id, workspaceDir }: DocumentsImport): Imported {
  const absolute = resolve(workspaceDir, folder);
  const stats = statSync(absolute, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) {
    const cause = stats ? 'is a file' : 'does not exist';
    throw new PatchbayError('not_found', `${absolute} ${cause}. Name the folder that holds the documents.`);
  }
  const fromWorkspace = relative(workspaceDir, absolute).replaceAll(sep, '/');
  const isOutside = isAbsolute(fromWorkspace) || /^\.\.(\/|$)/.test(fromWorkspace);
  const text = { type: 'string' };
  const offset = { type: 'integer', minimum: 0 };
  const file = {
    name: basename(absolute) || id,
    description: `The documents in "${basename(absolute)}".`,
    instructions: 'Search before you answer, and cite the path and the page or heading of each passage that you use.',
    connections: { [CONNECTION]: { documents: escapeTemplate(isOutside ? absolute : `./${fromWorkspace}`) } },
    tools: {
      search_documents: tool(
        `Finds passages in the "${basename(absolute)}" documents, best first. Give a question, keywords or a code, in the documents' language.`,
        'search',
        { query: text, folder: text, limit: { type: 'integer', minimum: 1, maximum: MOST_PASSAGES, default: 5 } },
        ['query'],
      ),
      read_document: tool(
        'Reads a document, or one page or heading of it.',
        'document',
        { path: text, page: { type: 'integer', minimum: 1 }, heading: text, offset },
        ['path'],
      ),
      list_documents: tool('Lists the documents, with their titles and dates.', 'document', { folder: text, offset }),
    },
  };
  const source = stringify(file, { aliasDuplicateObjects: false, lineWidth: 0 });
  return { servers: [{ id, source, tools: 3 }], secrets: {}, notes: [], skipped: [] };
}
