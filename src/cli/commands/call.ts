import { text } from 'node:stream/consumers';
import type { ContentBlock } from '@modelcontextprotocol/server';
import type { Command } from 'commander';
import { localIdentity } from '../../access/identity.ts';
import { Cancellation } from '../../base/cancellation.ts';
import { PatchbayError } from '../../base/errors.ts';
import { isPlainObject, type PlainObject } from '../../base/plain-object.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { printable, printJson } from '../output.ts';
import { namedServer } from '../server-argument.ts';
import { reportCommand, stopRequested, type WorkspaceOptions, withRuntime } from '../workspace-command.ts';

interface CallOptions extends WorkspaceOptions {
  as?: string;
}

export function callCommand(program: Command): void {
  reportCommand(program, 'call', 'call a tool and print the result')
    .argument('<id/tool>', "the server's id and the tool's name or title")
    .argument('[json]', 'the arguments, or - to read them from standard input', '{}')
    .option('--as <email>', 'the caller that steps see')
    .addHelpText('after', `\nExample:\n  patchbay call weather/temperature_query '{"city": "Oslo"}'`)
    .action((reference: string, json: string, options: CallOptions) =>
      withRuntime(options, (runtime) => call(runtime, reference, json, options)),
    );
}

async function call(runtime: Runtime, reference: string, json: string, options: CallOptions): Promise<void> {
  const [, id, name] = /^([^/]+)\/(.+)$/.exec(reference) ?? [];
  if (!id || !name)
    throw new PatchbayError(
      'invalid_request',
      `"${reference}" names no tool. Write <id>/<tool>, such as weather/temperature_query.`,
    );
  namedServer(runtime, id);
  const args = await parseArguments(json === '-' ? await text(process.stdin) : json, runtime);
  const cancellation = new Cancellation();
  void stopRequested().then(() =>
    cancellation.cancel(new PatchbayError('cancelled', 'The call was stopped from the terminal.')),
  );
  const { runId, status, result, error } = await runtime.tools.call(id, name, {
    args,
    identity: localIdentity(options.as),
    client: { via: 'cli' },
    cancellation,
    whole: true,
    peer: { progress: ({ message }) => message && console.error(printable(message)) },
  });
  if (options.json) printJson({ run: runId, status, ...result, error });
  else if (!error) console.log(result.content.map(describe).join('\n'));
  if (!error) return;
  console.error(`${printable(error.message)}\n(${error.code}; see: patchbay runs show ${runId})`);
  process.exitCode = 1;
}

async function parseArguments(json: string, { limits }: Runtime): Promise<PlainObject> {
  const { parseJsonBody } = await import('../../http/json-body.ts');
  const example = `Give the arguments as one JSON object in single quotes, such as '{"city": "Oslo"}'.`;
  try {
    const { value } = parseJsonBody(json, limits);
    if (isPlainObject(value)) return value;
  } catch (error) {
    if (error instanceof PatchbayError && error.code === 'invalid_request') error.message += ` ${example}`;
    throw error;
  }
  throw new PatchbayError('invalid_request', example);
}

function describe(block: ContentBlock): string {
  if (block.type === 'text') return process.stdout.isTTY ? printable(block.text) : block.text;
  if (block.type === 'resource_link') return `[link: ${block.uri}]`;
  if (block.type === 'resource')
    return 'text' in block.resource ? block.resource.text : `[resource: ${block.resource.uri}]`;
  return `[${block.mimeType}, ${Buffer.byteLength(block.data, 'base64')} bytes; --json prints the data]`;
}
