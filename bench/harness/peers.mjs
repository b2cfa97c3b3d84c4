import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { toolboxConfig } from '../peers/toolbox.mjs';
import { ERAS } from './mcp-request.mjs';
import { benchFile, scratchFolder, startPinned } from './processes.mjs';

const node = process.execPath;

function toolbox(port, bench) {
  const config = join(scratchFolder(), 'toolbox.yaml');
  writeFileSync(config, toolboxConfig(bench));
  return [
    benchFile('node_modules/@toolbox-sdk/server-linux-x64/bin/toolbox'),
    ...['--config', config, '--address', '127.0.0.1', '--port', port],
    ...['--disable-version-check', '--disable-reload', '--log-level', 'error'],
  ];
}

/** Each at its best: on loopback, with no update check, request log or replay buffer. */
export const PEERS = {
  'mcp-lite': { eras: ['legacy'], command: () => [node, benchFile('peers/mcp-lite.mjs')] },
  'SDK 2.6': { eras: ERAS, command: () => [node, benchFile('peers/sdk.mjs')] },
  Toolbox: { eras: ERAS, command: toolbox },
  'mcp-proxy': {
    eras: ERAS,
    command: (port) => [
      ...[node, benchFile('node_modules/.bin/mcp-proxy'), '--host', '127.0.0.1', '--port', port],
      ...['--server', 'stream', '--no-eventStore', '--', node, benchFile('peers/stdio-echo.mjs')],
    ],
  },
};

/** `tool` is the one that the SDK server offers: it is built anew for each call, so any other would slow it. */
export async function startPeer(name, bench, tool = 'echo') {
  const env = { MOCK_URL: bench.mockUrl, TOOL: tool };
  const peer = await startPinned((port) => PEERS[name].command(port, bench), { env });
  return { ...peer, url: `${peer.origin}/mcp` };
}
