import type { ChildProcess, ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import type { Readable } from 'node:stream';
import type { JSONRPCMessage } from '@modelcontextprotocol/client';
import { getDefaultEnvironment } from '@modelcontextprotocol/client/stdio';
import spawn from 'cross-spawn';
import { messageOf, PatchbayError, toPatchbayError } from '../../base/errors.ts';
import { writeJson } from '../../base/exact-json.ts';
import type { Limits } from '../../base/limits.ts';
import { parseKeepingText } from '../exact-content.ts';
import type { ServiceLog } from '../service-log.ts';
import { assertRoomFor, notSent, replyTooLarge, type ServiceTransport } from '../transport.ts';
import { EDGE_BYTES, LineReader } from './line-reader.ts';
import { type ProcessTree, processTree } from './process-tree.ts';
import { Throttle } from './throttle.ts';

const LONGEST_LOG_LINE = 256 * 1024;
const LEAVE_MS = 300;
const TERMINATE_MS = 1000;
const LAST_OUTPUT_MS = 200;
/** Skipping bytes costs far less than reading them as lines. */
const SKIPPED_BYTES_PER_CHARGED = 32;

export interface Command {
  command: string;
  args: string[];
  env: Record<string, string>;
  cwd: string;
}

export interface ChildOptions {
  log: ServiceLog;
  limits: Limits;
  onFlood(): void;
}

/**
 * MCP over a child's standard input and output. The SDK's transport rounds long numbers, never shows a reply's text,
 * drops lines that are not messages, starts the server twice to probe it, and signals only the child itself.
 */
export class ChildTransport implements ServiceTransport {
  readonly kind = 'stdio';
  /** The SDK knows a stdio transport by this field and `pid`. */
  readonly stderr = null;
  pid: number | null = null;
  ending: string | undefined;
  onmessage: ServiceTransport['onmessage'];
  onclose: ServiceTransport['onclose'];
  onunreadable: ServiceTransport['onunreadable'];
  readonly #command: Command;
  readonly #options: ChildOptions;
  #running: { child: ChildProcessWithoutNullStreams; tree: ProcessTree } | undefined;
  #closing: Promise<void> | undefined;
  #firstLine = 0;
  #batch = '';
  #flushed: Promise<void> | undefined;

  constructor(command: Command, options: ChildOptions) {
    this.#command = command;
    this.#options = options;
  }

  async start(): Promise<void> {
    const { command, args, env, cwd } = this.#command;
    const { log } = this.#options;
    this.#firstLine = log.count;
    const options = { cwd, env: { ...getDefaultEnvironment(), ...env }, windowsHide: true };
    const child = spawn(command, args, { ...options, detached: process.platform !== 'win32' });
    // On Windows a missing command is reported late, in place of the exit.
    child.on('error', (error) => this.#stopped(this.#whyNotStarted(error)));
    if (child.pid === undefined) {
      await once(child, 'error');
      throw new PatchbayError('service_unavailable', this.ending ?? '');
    }
    this.pid = child.pid;
    const tree = processTree(child, child.pid, (fault) => log.add('patchbay', fault));
    this.#running = { child: child as ChildProcessWithoutNullStreams, tree };
    const { stdin, stdout, stderr } = this.#running.child;
    stdin.on('error', () => {});
    this.#read(stdout, 'stdout');
    this.#read(stderr, 'stderr');
    child.on('exit', async () => {
      if (this.#closing) return;
      await waitFor(child, 'close', LAST_OUTPUT_MS);
      this.#stopped(this.#whyExited(child));
    });
  }

  /** The messages of one turn of the event loop leave in one write. */
  send(message: JSONRPCMessage): Promise<void> {
    this.#batch += `${writeJson(message)}\n`;
    this.#flushed ??= new Promise(setImmediate).then(() => this.#flush());
    return this.#flushed;
  }

  close(): Promise<void> {
    this.#closing ??= this.#end();
    return this.#closing;
  }

  #flush(): void {
    const stdin = this.#running?.child.stdin;
    const batch = this.#batch;
    this.#batch = '';
    this.#flushed = undefined;
    const open = stdin?.writable;
    if (open) stdin.write(batch);
    // A write that fails at once has delivered nothing.
    if (!open || stdin.errored) throw notSent(this.ending ?? 'The process has stopped reading its input.');
  }

  #read(stream: Readable, source: 'stdout' | 'stderr'): void {
    const { log, limits, onFlood } = this.#options;
    const throttle = new Throttle(stream, onFlood);
    const mostBytes = (): number => (source === 'stdout' ? limits.reply : LONGEST_LOG_LINE);
    const reader = new LineReader(mostBytes, {
      line: (text) => {
        const start = source === 'stdout' && text.includes('"jsonrpc"') ? text.search(/\{\s*"/) : -1;
        try {
          if (start >= 0) assertRoomFor(text, limits);
        } catch (error) {
          this.#leaveOut(text.slice(start, start + EDGE_BYTES), text.slice(-EDGE_BYTES), toPatchbayError(error));
          return;
        }
        const message = start < 0 ? undefined : messageIn(text.slice(start));
        // A prompt or a banner with no line end of its own comes in front of the next message.
        const stray = message ? text.slice(0, start) : text;
        if ((stray || !message) && throttle.charge(stray.length)) log.add(source, stray);
        if (!message) return;
        if ('method' in message) throttle.charge(text.length);
        try {
          this.onmessage?.(message);
        } catch (error) {
          log.add('patchbay', `A message of its could not be used: ${messageOf(error)}`);
        }
      },
      overlong: (head, tail) => {
        log.add('patchbay', `A line on ${source} was too long, and was left out.`);
        if (source === 'stdout') this.#leaveOut(head, tail, replyTooLarge(limits.reply));
      },
    });
    stream.on('data', (chunk: Buffer) => {
      reader.push(chunk);
      if (reader.skipping) throttle.charge(chunk.length / SKIPPED_BYTES_PER_CHARGED);
      throttle.settle();
    });
    stream.on('end', () => reader.end());
    stream.on('error', ({ message }) => log.add('patchbay', `Its ${source} could not be read: ${message}`));
  }

  /** Fails the call that a reply which cannot be read was for. Its id is at one end or the other. */
  #leaveOut(head: string, tail: string, error: PatchbayError): void {
    const id = /^\{\s*(?:"jsonrpc":\s*"2.0",\s*)?"id":\s*(\d+)/.exec(head) ?? /"id":\s*(\d+)[^{}]*\}\s*$/.exec(tail);
    if (id) this.onunreadable?.(Number(id[1]), error);
  }

  #stopped(why: string): void {
    if (this.#closing) return;
    this.ending = why;
    void this.close();
  }

  async #end(): Promise<void> {
    const { child, tree } = this.#running ?? {};
    // A write can fail before the exit that caused it is reported, and the exit says more.
    if (!this.ending && child && !child.stdin.writable) {
      await waitFor(child, 'close', LAST_OUTPUT_MS);
      if (child.exitCode !== null || child.signalCode) this.ending = this.#whyExited(child);
    }
    if (!this.ending) await tree?.survey();
    // Windows finds the descendants only through a parent that still runs.
    if (!this.ending && child?.exitCode === null && !child.signalCode && process.platform !== 'win32') {
      child.stdin.end();
      await waitFor(child, 'exit', LEAVE_MS);
    }
    await tree?.end(this.ending ? 0 : TERMINATE_MS);
    for (const stream of child?.stdio ?? []) stream?.destroy();
    await this.#flushed?.catch(() => {});
    this.onclose?.();
  }

  #whyExited({ exitCode, signalCode }: ChildProcess): string {
    if (signalCode) return `The process was ended by ${signalCode}.`;
    const output = this.#options.log
      .after(this.#firstLine)
      .filter(({ source }) => source === 'stderr' || source === 'stdout');
    const telling = output.findLast(({ text }) => /error|fatal/i.test(text)) ?? output.at(-1);
    return `The process exited with code ${exitCode}.${telling ? ` It said: ${telling.text.trim().slice(0, 300)}` : ''}`;
  }

  #whyNotStarted(error: NodeJS.ErrnoException): string {
    const { command, cwd } = this.#command;
    if (!existsSync(cwd)) return `The folder ${cwd} does not exist. Correct "cwd".`;
    if (error.code !== 'ENOENT') return `The command "${command}" could not be started (${messageOf(error)}).`;
    const remedy = command.includes(' ') ? 'Put its arguments under "args".' : 'Install it, or give its full path.';
    return `The command "${command}" was not found. ${remedy}`;
  }
}

function messageIn(text: string): JSONRPCMessage | undefined {
  try {
    const message = parseKeepingText(text) as JSONRPCMessage;
    return message.jsonrpc === '2.0' ? message : undefined;
  } catch {
    return undefined;
  }
}

function waitFor(child: NodeJS.EventEmitter, event: string, mostMs: number): Promise<unknown> {
  return once(child, event, { signal: AbortSignal.timeout(mostMs) }).catch(() => {});
}
