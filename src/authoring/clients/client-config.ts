// The console imports this file too, so it uses nothing of Node.js.

export const CLIENT_NAMES = [
  'cline',
  'cherry-studio',
  'claude-desktop',
  'claude-code',
  'cursor',
  'vscode',
  'gemini',
  'codex',
] as const;

export type ClientName = (typeof CLIENT_NAMES)[number];
export type ClientTransport = 'http' | 'stdio';

export interface ServerAddress {
  id: string;
  url: string;
  /** Without one, a private server's snippet holds a placeholder. */
  key?: string;
  isPrivate: boolean;
  /** How a client starts this server itself. Paths must be absolute. */
  stdio: { command: string; args: string[] };
  /** `http` by default. On this machine, a client whose file takes only stdio gets stdio either way. */
  transport?: ClientTransport;
}

export interface ClientConfig {
  /** The client's name as its makers write it. */
  title: string;
  transport: ClientTransport;
  /** How a client whose file takes only stdio reaches a server on another machine. */
  route?: 'connector' | 'bridge';
  language: 'json' | 'toml' | 'text';
  snippet: string;
  /** Where the snippet goes. */
  location: string;
  /** Opens the client and adds the server. */
  link?: string;
  /** Adds the server from a terminal. */
  command?: string;
  notes: string[];
}

type Entry = Record<string, unknown>;

interface Client {
  title: string;
  location: string;
  topKey?: string;
  /** The entry for an address, less its headers. Absent when the client's file takes only stdio. */
  remote?(url: string): Entry;
  localExtras?: Entry;
  link?(id: string, entry: Entry): string;
  remoteCommand?(id: string, url: string, authorization: string | undefined): string[] | undefined;
  localCommand?(id: string, program: string[]): string[];
  note?: string;
}

const KEY_PLACEHOLDER = 'YOUR_KEY';

const base64Json = (value: unknown): string =>
  encodeURIComponent(btoa(String.fromCharCode(...new TextEncoder().encode(JSON.stringify(value)))));

const typedHttp = (url: string): Entry => ({ type: 'http', url });

const addOverHttp =
  (program: string): Client['remoteCommand'] =>
  (id, url, authorization) => [
    ...[program, 'mcp', 'add', '--transport', 'http', id, url],
    ...(authorization ? ['--header', `Authorization: ${authorization}`] : []),
  ];

const CLIENTS: Record<ClientName, Client> = {
  cline: {
    title: 'Cline',
    location: 'MCP Servers, Configure; or ~/.cline/data/settings/cline_mcp_settings.json',
    remote: (url) => ({ type: 'streamableHttp', url }),
  },
  'cherry-studio': {
    title: 'Cherry Studio',
    location: 'Settings, MCP Servers, import from JSON',
    remote: (baseUrl) => ({ type: 'streamableHttp', baseUrl }),
    link: (id, entry) => `cherrystudio://mcp/install?servers=${base64Json({ mcpServers: { [id]: entry } })}`,
  },
  'claude-desktop': {
    title: 'Claude Desktop',
    location:
      '~/Library/Application Support/Claude/claude_desktop_config.json on macOS; %APPDATA%\\Claude\\claude_desktop_config.json on Windows',
    note: 'This file takes only stdio servers, so Claude starts Patchbay itself. With PATCHBAY_PUBLIC_URL set, it gets a remote set-up.',
  },
  'claude-code': {
    title: 'Claude Code',
    location: '.mcp.json in a project, or ~/.claude.json',
    remote: typedHttp,
    remoteCommand: addOverHttp('claude'),
    localCommand: (id, program) => ['claude', 'mcp', 'add', id, '--', ...program],
  },
  cursor: {
    title: 'Cursor',
    location: '.cursor/mcp.json in a project, or ~/.cursor/mcp.json',
    remote: (url) => ({ url }),
    link: (id, entry) => `cursor://anysphere.cursor-deeplink/mcp/install?name=${id}&config=${base64Json(entry)}`,
  },
  vscode: {
    title: 'VS Code',
    location: '.vscode/mcp.json in a project, or mcp.json in your user profile',
    topKey: 'servers',
    remote: typedHttp,
    localExtras: { type: 'stdio' },
    link: (name, entry) => `vscode:mcp/install?${encodeURIComponent(JSON.stringify({ name, ...entry }))}`,
  },
  gemini: {
    title: 'Gemini CLI',
    location: '.gemini/settings.json in a project, or ~/.gemini/settings.json',
    remote: typedHttp,
    remoteCommand: addOverHttp('gemini'),
  },
  codex: {
    title: 'Codex CLI',
    location: '~/.codex/config.toml, or .codex/config.toml in a trusted project',
    remote: (url) => ({ url }),
    // The command cannot set a header, so it would add a private server without its key.
    remoteCommand: (id, url, authorization) => (authorization ? undefined : ['codex', 'mcp', 'add', id, '--url', url]),
    localCommand: (id, program) => ['codex', 'mcp', 'add', id, '--', ...program],
  },
};

export const clientTitle = (name: ClientName): string => CLIENTS[name].title;

/** JSON's strings and arrays of strings are valid TOML. */
function codexToml(id: string, entry: Entry, authorization: string | undefined): string {
  const lines = Object.entries(entry).map(([key, value]) =>
    key === 'headers'
      ? `http_headers = { Authorization = ${JSON.stringify(authorization)} }`
      : `${key} = ${JSON.stringify(value)}`,
  );
  return [`[mcp_servers.${id}]`, ...lines].join('\n');
}

/** Double quotes work in every shell, Windows' too, unless the word holds something that they would expand. */
function shellWord(word: string): string {
  if (/^[\w@+=:,./-]+$/.test(word)) return word;
  return /["$`!]|\\(\\|$)/.test(word) ? `'${word.replaceAll("'", `'\\''`)}'` : `"${word}"`;
}

const isOnThisMachine = (url: string): boolean =>
  /^((.+\.)?localhost|127\.[\d.]+|\[::1\])$/.test(new URL(url).hostname);

/** Claude's connectors need https and take no key. Otherwise mcp-remote, which Claude starts, carries the calls. */
function connectorConfig({ title }: Client, { url, isPrivate }: ServerAddress): ClientConfig {
  const signIn = isPrivate ? ' and asks you to sign in to Patchbay' : '';
  const notes = [`Claude reaches this address from the internet${signIn}. On a private network, use a key instead.`];
  const where = 'Settings, Connectors, Add custom connector';
  return { title, transport: 'http', route: 'connector', language: 'text', snippet: url, location: where, notes };
}

/** The key travels in a variable, since Claude on Windows splits an argument at its spaces. */
function bridgeEntry(url: string, authorization: string | undefined): Entry {
  const args = ['-y', 'mcp-remote', url, ...(url.startsWith('http:') ? ['--allow-http'] : [])];
  if (!authorization) return { command: 'npx', args };
  return {
    command: 'npx',
    args: [...args, '--header', 'Authorization:${AUTHORIZATION}'],
    env: { AUTHORIZATION: authorization },
  };
}

/** What to give one client so that it reaches one server. */
export function clientConfig(name: ClientName, server: ServerAddress): ClientConfig {
  const client = CLIENTS[name];
  const { id, url, stdio } = server;
  const isRemote = server.transport !== 'stdio' && (!!client.remote || !isOnThisMachine(url));
  if (isRemote && !client.remote && !server.key && url.startsWith('https:')) return connectorConfig(client, server);
  const needsKey = isRemote && server.isPrivate && !server.key;
  const key = needsKey ? KEY_PLACEHOLDER : server.key;
  const authorization = key ? `Bearer ${key}` : undefined;
  const remoteEntry = client.remote
    ? { ...client.remote(url), ...(authorization && { headers: { Authorization: authorization } }) }
    : bridgeEntry(url, authorization);
  const entry = isRemote ? remoteEntry : { ...client.localExtras, command: stdio.command, args: stdio.args };
  const command = isRemote
    ? client.remoteCommand?.(id, url, authorization)
    : client.localCommand?.(id, [stdio.command, ...stdio.args]);

  const notes = client.note && !isRemote ? [client.note] : [];
  if (needsKey)
    notes.push(`Replace ${KEY_PLACEHOLDER} with a key from: patchbay keys create ${name} --allow "${id}/*"`);

  const isToml = name === 'codex';
  return {
    title: client.title,
    transport: isRemote ? 'http' : 'stdio',
    route: isRemote && !client.remote ? 'bridge' : undefined,
    language: isToml ? 'toml' : 'json',
    snippet: isToml
      ? codexToml(id, entry, authorization)
      : JSON.stringify({ [client.topKey ?? 'mcpServers']: { [id]: entry } }, null, 2),
    location: client.location,
    // One click would install the placeholder, with no chance to replace it.
    link: needsKey ? undefined : client.link?.(id, entry),
    command: command?.map(shellWord).join(' '),
    notes,
  };
}
