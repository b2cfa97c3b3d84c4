import { text } from 'node:stream/consumers';
import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/server';
import { type Command, Option } from 'commander';
import { type Identity, localIdentity, ROLES, type Role } from '../../access/identity.ts';
import { Cancellation } from '../../base/cancellation.ts';
import { PatchbayError } from '../../base/errors.ts';
import { isPlainObject, type PlainObject } from '../../base/exact-json.ts';
import type { Outcome } from '../../calls/call.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { printable, printJson } from '../output.ts';
import { namedServer } from '../server-argument.ts';
import { reportCommand, stopRequested, type WorkspaceOptions, withRuntime } from '../workspace-command.ts';

/** Neither success nor failure: a script must not take a waiting run for one that is done. */
const UNFINISHED = 2;

interface CallOptions extends WorkspaceOptions {
  as?: string;
  group?: string[];
  scope?: string[];
  role?: Role;
}

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function callCommand(program: Command): void {
  reportCommand(program, 'call', 'call a tool and print the result')
    .argument('<id/tool>', "the server's id and the tool's name or title")
    .argument('[json]', 'the arguments, or - to read them from standard input', '{}')
    .option('--as <email>', 'the caller that steps see')
    .option('--group <name>', 'a group of that caller, to whom access rules then apply; repeat it for more', collect)
    .option('--scope <name>', 'likewise, a scope', collect)
    .addOption(new Option('--role <role>', 'likewise, a role (default: caller)').choices(ROLES))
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
  const example = `Give the arguments as one JSON object in single quotes, such as '{"city": "Oslo"}'.`;
  const args = await parseObject(json === '-' ? await text(process.stdin) : json, runtime, example);
  const cancellation = new Cancellation();
  void stopRequested().then(() =>
    cancellation.cancel(new PatchbayError('cancelled', 'The call was stopped from the terminal.')),
  );
  const outcome = await runtime.tools.call(id, name, {
    args,
    identity: identityOf(options),
    client: { via: 'cli' },
    cancellation,
    fullResult: true,
    peer: (await import('../terminal-question.ts')).terminalPeer(),
  });
  printOutcome(outcome, options);
}

function identityOf({ as, group: groups, scope: scopes, role }: CallOptions): Identity {
  const local = localIdentity(as);
  if (!groups && !scopes && !role) return local;
  return { caller: { ...local.caller, groups, scopes: scopes ?? [] }, role: role ?? 'caller' };
}

export function printOutcome(
  { runId, status, error, pending, ...outcome }: Outcome<unknown>,
  { json }: WorkspaceOptions,
): void {
  const result = outcome.result as CallToolResult | null;
  if (json) printJson({ run: runId, status, ...result, error });
  else if (!error && !pending) console.log(result?.content?.map(describe).join('\n') ?? JSON.stringify(result));
  if (pending) {
    const waiting = pending.approval ?? `Answer it with: patchbay runs answer ${runId}`;
    const next = status === 'waiting' ? waiting : 'It goes on when Patchbay is serving.';
    console.error(`The run ${runId} is ${status}. ${next}`);
    process.exitCode = UNFINISHED;
  }
  if (!error) return;
  const record = error.code === 'store_unavailable' ? '' : `; see: patchbay runs show ${runId}`;
  console.error(`${printable(error.message)}\n(${error.code}${record})`);
  process.exitCode = 1;
}

export async function parseObject(json: string, { limits }: Runtime, example: string): Promise<PlainObject> {
  const { parseJsonBody } = await import('../../serve/http/json-body.ts');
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
