import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Imported } from '../../authoring/importers/imported.ts';
import type { FileChanges } from '../../authoring/importers/update/merge-file.ts';
import { messageOf, PatchbayError } from '../../base/errors.ts';
import { envFileName } from '../../base/paths.ts';
import { SERVER_ID } from '../../base/server-id.ts';
import { isWorkspace } from '../../runtime/workspace/is-workspace.ts';
import { printable, printJson } from '../output.ts';
import { findWorkspace, reportCommand, sameWorkspace, shownPath, type WorkspaceOptions } from '../workspace-command.ts';

type ImportOptions = WorkspaceOptions & { force?: boolean; update?: boolean };
type OpenApiOptions = ImportOptions & {
  id: string;
  baseUrl?: string;
  tag?: string[];
  match?: string[];
  exclude?: string[];
  readOnly?: boolean;
  auth?: string;
  personal?: boolean;
};
type DatabaseOptions = ImportOptions & {
  id: string;
  table?: string[];
  allowColumn?: string[];
  write?: boolean;
  explore?: boolean;
  hide?: string[];
  createReader?: boolean;
};

const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function parseId(id: string): string {
  if (SERVER_ID.test(id)) return id;
  throw new InvalidArgumentError('An id has 1 to 24 lower-case letters, digits and hyphens.');
}

export function importCommand(program: Command): void {
  const parent = program
    .command('import')
    .description('write server files from an API, a database, documents or a client config');
  const importer = (usage: string, description: string): Command =>
    reportCommand(parent, usage, description)
      .option('--force', 'overwrite server files and values in .env')
      .addOption(
        new Option('--update', 'merge into the files, keeping their edits and the last options').conflicts('force'),
      );

  importer('openapi <source>', 'one tool for each operation of an OpenAPI document, from a file or a URL')
    .requiredOption('--id <id>', "the server's id", parseId)
    .option('--base-url <url>', "the API's address, in place of the document's")
    .option('--tag <tag>', 'only operations with this tag (repeatable)', repeated)
    .option('--match <pattern>', 'only operations whose name or path fits, such as "list*" (repeatable)', repeated)
    .option('--exclude <pattern>', 'leave out those whose name, path, tag or "METHOD path" fits (repeatable)', repeated)
    .option('--read-only', 'only GET and HEAD operations')
    .option('--auth <scheme>', "the credential: one of the document's security schemes, or bearer, basic or none")
    .option('--personal', 'each caller uses an account of their own, in place of a shared one')
    .action(
      (source: string, { id, baseUrl, tag, match, exclude, readOnly, auth, personal, ...options }: OpenApiOptions) =>
        importInto(options, async (_, complete) => {
          const { importOpenApi } = await import('../../authoring/importers/openapi/import-openapi.ts');
          return importOpenApi(
            await complete({ source, id, baseUrl, tags: tag, patterns: match, personal, exclude, readOnly, auth }),
          );
        }),
    );

  importer('database <source>', 'tools for the tables of a SQLite file, or of a postgres:// or mysql:// URL')
    .requiredOption('--id <id>', "the server's id", parseId)
    .option('--table <name>', 'only this table or view; * stands for any characters (repeatable)', repeated)
    .option('--allow-column <name>', 'import this secret-looking column too, as table.column (repeatable)', repeated)
    .option('--write', 'add insert, update and delete tools')
    .option('--explore', 'write only describe_schema and run_query, with which a model writes its own read-only SQL')
    .option('--hide <name>', 'with --explore: a table or table.column that they can never reach (repeatable)', repeated)
    .option('--create-reader', 'with --explore: make a user that can only read, and save its URL instead')
    .action(
      (given: string, { id, table, allowColumn, write, explore, hide, createReader, ...options }: DatabaseOptions) =>
        importInto(options, async (workspaceDir, complete) => {
          const { importDatabase } = await import('../../authoring/importers/database/import-database.ts');
          const source = given.includes('://') ? given : resolve(given);
          if (!given.includes('://') && !existsSync(source))
            throw new PatchbayError('not_found', `${source} does not exist. Name a SQLite file, or a database's URL.`);
          return importDatabase(
            await complete({
              source,
              id,
              workspaceDir,
              tables: table,
              allowColumns: allowColumn,
              write,
              explore,
              hide,
              createReader,
            }),
          );
        }),
    );

  importer(
    'documents <folder>',
    'tools that search and read a folder of Markdown, text, HTML, PDF, Office and CSV files',
  )
    .requiredOption('--id <id>', "the server's id", parseId)
    .action((given: string, { id, ...options }: ImportOptions & { id: string }) =>
      importInto(
        options,
        async (workspaceDir) => {
          const { importDocuments } = await import('../../authoring/importers/documents/import-documents.ts');
          return importDocuments({ folder: resolve(given), id, workspaceDir });
        },
        async (saved, dir) => (await import('../index-progress.ts')).indexImported(saved, resolve(given), dir),
      ),
    );

  importer('mcp <file>', 'host the servers in a config file of Claude, Cline, Cursor, Gemini CLI or VS Code').action(
    (file: string, options: ImportOptions) =>
      importInto(options, async () => {
        const { importMcpConfig } = await import('../../authoring/importers/mcp/import-mcp-config.ts');
        const text = await readFile(file, 'utf8').catch((error) => {
          const reason = error.code === 'ENOENT' ? 'there is no such file' : messageOf(error);
          throw new PatchbayError('not_found', `${file} cannot be read: ${reason}.`);
        });
        return importMcpConfig(text, { file });
      }),
  );
}

/** An import may be the first thing that anyone runs, so it starts a workspace where there is none. */
function chooseFolder(options: WorkspaceOptions): string {
  return options.dir === undefined && isWorkspace('workspace') ? findWorkspace(options) : resolve(options.dir ?? '.');
}

/** Adds, under --update, the options of the last import. */
type CompleteOptions = <Options extends { id: string }>(given: Options) => Promise<Options>;

async function importInto(
  options: ImportOptions,
  read: (workspaceDir: string, complete: CompleteOptions) => Promise<Imported>,
  afterSaving?: (saved: Imported, workspaceDir: string) => Promise<void>,
): Promise<void> {
  const dir = chooseFolder(options);
  const [{ localIdentity }, { saveImported }, { FolderWorkspace }, { writeEditorSchema }, { openOwnStore }] =
    await Promise.all([
      import('../../access/identity.ts'),
      import('../../authoring/importers/save-imported.ts'),
      import('../../runtime/workspace/folder-workspace.ts'),
      import('../../runtime/workspace/editor-schema.ts'),
      import('../../authoring/importers/own-variables.ts'),
    ]);
  // Without this shell's variables, which would hide what .env holds.
  const workspace = new FolderWorkspace(dir, { PATCHBAY_ENV_FILE: process.env.PATCHBAY_ENV_FILE });
  const { withLastOptions } = await import('../../authoring/importers/update/update-import.ts');
  const made = await read(dir, async (given) => (options.update ? withLastOptions(workspace, given) : given));
  if (!isWorkspace(dir)) made.notes.unshift(`${dir} is now a workspace.`);
  const store = await openOwnStore(dir);
  const change = { identity: localIdentity(), overwrite: options.force, update: options.update };
  const imported = await saveImported({ workspace, store }, made, change).finally(() => store?.close());
  writeEditorSchema(dir);
  await afterSaving?.(imported, dir);

  const env = await workspace.env();
  const servers = imported.servers.map(({ id, tools }) => ({
    id,
    file: `servers/${id}.yaml`,
    tools,
    changes: imported.merged.find((one) => one.id === id)?.changes,
  }));
  const secrets = Object.keys(imported.secrets).map((name) => ({ name, hasValue: name in env }));
  const { notes, skipped } = imported;
  if (options.json) return printJson({ servers, secrets, notes, skipped });
  const shown = (file: string): string => shownPath(options, dir, file);
  const envFile = process.env.PATCHBAY_ENV_FILE ? envFileName() : shown('.env');
  const lines = [
    ...servers.map(({ file, tools, changes }) =>
      changes
        ? describeChanges(shown(file), changes)
        : `Wrote ${shown(file)}${tools ? ` with ${tools} tool${tools > 1 ? 's' : ''}` : ''}.`,
    ),
    ...secrets.map(({ name, hasValue }) => `${name} is in ${envFile}${hasValue ? '' : ', with no value yet'}.`),
    ...notes.map((note) => `Note: ${note}`),
    ...skipped.map(({ what, reason }) => `Skipped ${what}: ${reason}`),
    ...(servers[0] && !options.update ? nextSteps(servers[0].id, sameWorkspace(options)) : []),
  ];
  console.log(printable(lines.join('\n')));
}

const nextSteps = (id: string, place: string): string[] => [
  '',
  'Next, see what a model gets, print the settings for your client, and serve unless that is running:',
  `  patchbay tools ${id}${place}`,
  `  patchbay config ${id} --client claude-code --key "$(patchbay keys create ${id}-client --allow '${id}/*'${place})"${place}`,
  `  patchbay serve${place}`,
];

function describeChanges(file: string, { added, changed, removed, conflicts }: FileChanges): string {
  const lists = { Added: added, Changed: changed, Removed: removed, 'In conflict, and kept as it was': conflicts };
  const lines = Object.entries(lists).flatMap(([label, places]) =>
    places.length > 0 ? `  ${label}: ${places.join(', ')}` : [],
  );
  return lines.length > 0 ? [`Updated ${file}.`, ...lines].join('\n') : `${file} is up to date.`;
}
