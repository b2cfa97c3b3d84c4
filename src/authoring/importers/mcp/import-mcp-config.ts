import { createHash } from 'node:crypto';
import { basename, dirname, resolve } from 'node:path';
import { stringify } from 'yaml';
import { PatchbayError } from '../../../base/errors.ts';
import type { PlainObject } from '../../../base/exact-json.ts';
import { envFileName } from '../../../base/paths.ts';
import type { Imported } from '../imported.ts';
import { type Entry, entrySchema, readClientFile, urlOf } from './client-file.ts';
import { hideInArguments, hideInSetting, hideInUrl, type Store } from './hide-secrets.ts';
import { isSwitchedOff, toolLists } from './switched-off.ts';
import { toTemplate, type Variables, withBraces } from './variables.ts';

const LONGEST_ID = 24;

export interface McpImportOptions {
  /** Where the text came from. It is named in errors, and a project's config file fixes `${workspaceFolder}`. */
  file?: string;
}

function unusedName(wanted: string, isTaken: (name: string) => boolean, numbered: (count: number) => string): string {
  let name = wanted;
  for (let count = 2; isTaken(name); count++) name = numbered(count);
  return name;
}

function serverId(name: string, taken: Set<string>): string {
  const plain = name.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  const slug = (plain.match(/[a-z0-9]+/g) ?? []).join('-');
  const cut = (length: number): string =>
    slug.slice(0, length).replace(/-$/, '') || `server-${createHash('sha256').update(name).digest('hex').slice(0, 6)}`;
  return unusedName(
    cut(LONGEST_ID),
    (id) => taken.has(id),
    (count) => `${cut(LONGEST_ID - `-${count}`.length)}-${count}`,
  );
}

/** The project that a config file belongs to. A client's own settings file belongs to none. */
function projectOf(file: string | undefined): string | undefined {
  if (!file) return undefined;
  const folder = dirname(resolve(file));
  if (/^\.(vscode|cursor|gemini)$/.test(basename(folder))) return dirname(folder);
  return basename(file) === '.mcp.json' ? folder : undefined;
}

/** The variables of one server. Their names start with its id, so that two servers never share a secret by accident. */
class ServerVariables implements Variables {
  readonly secrets: Record<string, string> = {};
  readonly notes = new Set<string>();
  readonly project: string | undefined;
  readonly #id: string;
  readonly #inputs: PlainObject[];
  readonly #earlier: Record<string, string>;
  readonly #inputNames = new Map<string, string>();

  constructor(id: string, inputs: PlainObject[], project: string | undefined, earlier: Record<string, string>) {
    this.#id = id;
    this.#inputs = inputs;
    this.project = project;
    this.#earlier = earlier;
  }

  #add(label: string, value: string): string {
    const constant = (text: string): string => (text.toUpperCase().match(/[A-Z0-9]+/g) ?? []).join('_');
    const prefix = `${constant(this.#id).replace(/^\d/, 'MCP_$&')}_`;
    const wanted = (constant(label).startsWith(prefix) ? '' : prefix) + (constant(label) || 'VALUE');
    const isTaken = (name: string): boolean => name in this.secrets || name in this.#earlier;
    const name = unusedName(wanted, isTaken, (count) => `${wanted}_${count}`);
    this.secrets[name] = value;
    return name;
  }

  readonly store: Store = (label, value) => `\${env:${this.#add(label, value)}}`;

  input(inputId: string): string {
    const known = this.#inputNames.get(inputId);
    if (known) return known;
    const input = this.#inputs.find(({ id }) => id === inputId);
    const name = this.#add(inputId, String(input?.default ?? ''));
    if (!this.secrets[name]) this.notes.add(`fill in ${name} in ${envFileName()} (${input?.description || inputId}).`);
    this.#inputNames.set(inputId, name);
    return name;
  }

  projectFolder(): string {
    if (!this.project) this.notes.add('${workspaceFolder} became ".", this workspace. Change it if it meant another.');
    return this.project ?? '.';
  }

  onRequired(name: string): void {
    if (!(name in this.secrets)) this.notes.add(`set ${name} in ${envFileName()}, unless it is in the environment.`);
  }
}

function serviceOf(entry: Entry, variables: ServerVariables, isGemini: boolean): PlainObject {
  const braced = (text: string): string => withBraces(text, isGemini);
  const { store } = variables;
  const template = (text: string): string => toTemplate(text, variables);
  const settings = (map: Entry['env']): PlainObject | undefined => {
    const pairs = Object.entries(map ?? {}).flatMap(([name, value]) =>
      value === null ? [] : [[name, template(hideInSetting(name, braced(value), store))]],
    );
    return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
  };
  const url = braced(urlOf(entry) ?? '');
  if (url && !(entry.command && entry.type === 'stdio')) {
    if (!/^(https?:\/\/|\$\{)/i.test(url)) throw new PatchbayError('invalid_request', 'Its URL is not http or https.');
    if (entry.oauth) variables.notes.add('its "oauth" was not read. If it needs its own client, add service.oauth.');
    return { url: template(hideInUrl(url, store)), headers: settings(entry.headers) };
  }
  if (!entry.command) throw new PatchbayError('invalid_request', 'It has neither "command" nor "url".');
  if (entry.envFile) variables.notes.add(`${entry.envFile} was not read. List its variables under service.env.`);
  // Cursor takes a whole command line as `command`.
  const isLine = !entry.args?.length && /^[\w.-]+ /.test(entry.command);
  const words = isLine ? (entry.command.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []) : [entry.command];
  const [command = '', ...first] = isLine ? words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2')) : words;
  // Other clients leave the variables in a script to the shell that runs it.
  const given = [...first, ...(entry.args ?? [])].map((word, at, all) =>
    !isGemini && /^(-[a-z]?c|-Command|-e)$/.test(all[at - 1] ?? '') && /\s/.test(word) ? word : braced(word),
  );
  const args = hideInArguments(given, store).map(template);
  // A client starts a project's servers in that project.
  const isRelative = entry.cwd && !/^([\\/~$]|[a-z]:)/i.test(entry.cwd);
  const cwd = variables.project && (!entry.cwd || isRelative) ? resolve(variables.project, entry.cwd ?? '') : entry.cwd;
  return {
    command: template(braced(command)),
    args: args.length > 0 ? args : undefined,
    env: settings(entry.env),
    cwd: cwd ? template(braced(cwd)) : undefined,
  };
}

function parseEntry(raw: unknown): Entry {
  const { data, error } = entrySchema.safeParse(raw);
  if (data) return data;
  const faults = error.issues.map(({ path, message }) => `${path.join('.') || 'The entry'}: ${message}.`);
  throw new PatchbayError('invalid_request', faults.join(' '));
}

/** Turns each server in a client's config file into a hosted service. It runs no command and reads no other file. */
export function importMcpConfig(text: string, { file }: McpImportOptions = {}): Imported {
  const { entries, inputs } = readClientFile(text, file ?? 'The config');
  const imported: Imported = { servers: [], secrets: {}, notes: [], skipped: [] };
  const ids = new Set<string>();
  const isGemini =
    /(^|[\\/])(\.(gemini|qwen)[\\/]settings|gemini-extension)\.json$/.test(resolve(file ?? '')) ||
    entries.some(({ entry }) => ['httpUrl', 'trust'].some((key) => key in Object(entry)));
  for (const { name, entry: raw, around } of entries) {
    const id = serverId(name, ids);
    const variables = new ServerVariables(id, inputs, projectOf(file), imported.secrets);
    try {
      const entry = parseEntry(raw);
      const server = {
        name,
        description: entry.description || undefined,
        disabled: isSwitchedOff(name, entry, around) || undefined,
        service: { ...serviceOf(entry, variables, isGemini), ...toolLists(name, entry, around) },
      };
      ids.add(id);
      imported.servers.push({ id, source: stringify(server, { lineWidth: 0 }) });
      Object.assign(imported.secrets, variables.secrets);
      for (const note of variables.notes) imported.notes.push(`${id}: ${note}`);
    } catch (error) {
      if (!(error instanceof PatchbayError)) throw error;
      imported.skipped.push({ what: name, reason: error.message });
    }
  }
  return imported;
}
