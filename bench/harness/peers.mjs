import { benchFile, startPinned } from './processes.mjs';

const node = process.execPath;
const toolbox = benchFile('node_modules/@toolbox-sdk/server-linux-x64/bin/toolbox');

const COMMANDS = {
  'mcp-lite': () => [node, benchFile('peers/mcp-lite.mjs')],
  'SDK 2.6': () => [node, benchFile('peers/sdk.mjs')],
  'bare node:http': () => [node, benchFile('peers/floor.mjs')],
  Toolbox: (port) => [toolbox, '--config', benchFile('peers/toolbox.yaml'), '--port', port, '--disable-version-check'],
  'mcp-proxy': (port) => [
    ...[node, benchFile('node_modules/.bin/mcp-proxy'), '--host', '127.0.0.1', '--port', port],
    ...['--', node, benchFile('peers/stdio-echo.mjs')],
  ],
};

export async function startPeer(name, { mockUrl, database }) {
  const peer = await startPinned(COMMANDS[name], { env: { MOCK_URL: mockUrl, DATABASE: database } });
  return { ...peer, url: `${peer.origin}/mcp` };
}
