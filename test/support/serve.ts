import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as OldHttpTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { onTestFinished } from 'vitest';
import { packageFile } from '../../src/base/paths.ts';
import { stayUp } from '../../src/runtime/stay-up.ts';
import { listen } from '../../src/serve/http/listen.ts';
import { openWorkspace } from './workspace.ts';

export const CLI = packageFile('dist/cli/main.js');

const childEnv = (env) => ({ PATH: process.env.PATH, HOME: process.env.HOME, ...env });

/** Serves a workspace from this process. `key` is an admin key. */
export async function serveWorkspace(filesOrDir, options = {}) {
  const opened = await openWorkspace(filesOrDir, options);
  const listening = await listen(opened.runtime, { port: 0, directRoute: options.directRoute });
  onTestFinished(() => listening.close());
  await stayUp(opened.runtime);
  const key = await opened.runtime.access.keys.create(`admin-${crypto.randomUUID()}`, { admin: true });
  return { ...opened, url: listening.url, key };
}

/** Runs the real command to its end. */
export function runCli(args, { env, input, cwd } = {}) {
  return new Promise((resolve) => {
    const options = { env: childEnv(env), cwd, maxBuffer: 2 ** 28 };
    const child = execFile(process.execPath, [CLI, ...args], options, (error, stdout, stderr) =>
      resolve({ code: error ? error.code : 0, stdout, stderr }),
    );
    child.stdin.end(input);
  });
}

/** Starts the real `serve` command, and resolves once it has printed its addresses. */
export async function startServe(dir, { env, port = 0, args = [] } = {}) {
  const child = spawn(process.execPath, [CLI, 'serve', '--dir', dir, '--port', String(port), ...args], {
    env: childEnv(env),
  });
  const exited = once(child, 'close');
  const stop = async (signal = 'SIGTERM') => {
    child.kill(signal);
    return (await exited)[0];
  };
  onTestFinished(() => stop('SIGKILL'));
  let output = '';
  const announced = new Promise((resolve) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text) => {
        output += text;
        if (output.includes('sign-in')) resolve();
      });
    }
  });
  await Promise.race([announced, exited.then(() => Promise.reject(new Error(`serve ended: ${output}`)))]);
  const [url] = /http:\/\/localhost:\d+/.exec(output);
  return { url, port: Number(new URL(url).port), child, stop, output: () => output };
}

export const bearer = (key) => (key ? { Authorization: `Bearer ${key}` } : {});

/** An official client over Streamable HTTP: `modern` and `legacy` are the 2.x one, and `old` is the 1.x one. */
export async function connect(address, { era = 'modern', key, capabilities = {} } = {}) {
  const info = { name: `${era}-client`, version: '1.0.0' };
  const versionNegotiation = era === 'modern' ? { mode: 'auto' } : undefined;
  const client =
    era === 'old' ? new OldClient(info, { capabilities }) : new Client(info, { capabilities, versionNegotiation });
  const Transport = era === 'old' ? OldHttpTransport : StreamableHTTPClientTransport;
  await client.connect(new Transport(new URL(address), { requestInit: { headers: bearer(key) } }));
  onTestFinished(() => client.close());
  return client;
}

/** A plain POST of JSON, as curl would send it. */
export async function post(address, body, headers = {}) {
  const text = typeof body === 'string' ? body : JSON.stringify(body);
  const response = await fetch(address, {
    method: 'POST',
    body: text,
    headers: { 'Content-Type': 'application/json', ...headers },
  });
  const reply = await response.text();
  const isJson = response.headers.get('content-type')?.includes('json');
  return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(reply) : reply };
}

export const toolCall = (name, args = {}, id = 1) => ({
  jsonrpc: '2.0',
  id,
  method: 'tools/call',
  params: { name, arguments: args },
});
