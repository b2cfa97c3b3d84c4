import { createInterface, type Interface } from 'node:readline';
import type { Identity } from '../access/identity.ts';
import { Cancellation } from '../base/cancellation.ts';
import { PatchbayError } from '../base/errors.ts';
import { writeJson } from '../base/exact-json.ts';
import type { Answer } from '../calls/durable/types.ts';
import { type Chat, stoppedByPerson } from '../serve/chat/chat.ts';
import type { ChatCall, ChatEvent, ChatReply, ChatRequest, Pending } from '../serve/chat/types.ts';
import { printable } from './output.ts';
import { askQuestion } from './terminal-question.ts';

const PREVIEW = /^.{0,160}/u;

function preview(text: string): string {
  const line = text.replace(/\s+/g, ' ');
  const start = PREVIEW.exec(line)?.[0] ?? '';
  return start === line ? line : `${start}…`;
}

function describeCall(call: ChatCall): string | undefined {
  const { tool, args, status, text = '', media, run, settledElsewhere } = call;
  if (call.awaited) return `… ${tool} waits. ${text}\nThe model reads the outcome with your next message.`;
  if (status === 'pending') return undefined;
  if (status === 'running') return `→ ${tool} ${preview(writeJson(args))}`;
  if (status === 'denied') return `✗ ${tool} was not approved`;
  const shown = media ? `${media.map((item) => item.mimeType).join(', ')}, which the record holds` : preview(text);
  const whose = settledElsewhere ? `${tool}, whose question was settled outside the chat` : tool;
  return `${status === 'ok' ? '✓' : '✗'} ${whose}: ${shown}${run ? ` (run ${run})` : ''}`;
}

/** The chat in a terminal. The model's words go to standard output, and all else to standard error. */
export class TerminalChat {
  readonly #chat: Chat;
  readonly #identity: Identity;
  readonly #json: boolean;
  #conversation: string | undefined;
  #input: { terminal: Interface; lines: AsyncIterator<string>; closed: boolean } | undefined;
  #reply: Cancellation | undefined;
  #midLine = false;

  constructor(chat: Chat, identity: Identity, options: { conversation?: string; json?: boolean }) {
    this.#chat = chat;
    this.#identity = identity;
    this.#json = options.json ?? false;
    this.#conversation = options.conversation;
  }

  /** Answers one message or, without one, each line of standard input. */
  async run(message: string | undefined): Promise<void> {
    const { problem, name } = this.#chat.modelStatus();
    if (problem) throw new PatchbayError('missing_env', problem);
    if (this.#conversation) await this.#chat.conversations.find(this.#conversation, this.#identity.caller.id);
    const interrupt = (): void => (this.#reply ? this.#reply.cancel(stoppedByPerson()) : this.#input?.terminal.close());
    process.on('SIGINT', interrupt);
    if (message === undefined || process.stdin.isTTY) this.#openInput().on('SIGINT', interrupt);
    try {
      if (message === undefined) await this.#converse(name);
      else if ((await this.#answer(message)).status === 'stopped') process.exitCode = 130;
    } finally {
      process.off('SIGINT', interrupt);
      this.#input?.terminal.close();
    }
  }

  async #converse(model: string): Promise<void> {
    this.#note(`Chatting with ${model}. /new starts again, Ctrl+C stops a reply, and /exit leaves.`);
    for (let line = await this.#ask('> '); line !== undefined && line !== '/exit'; line = await this.#ask('> ')) {
      try {
        if (line === '/new') this.#conversation = undefined;
        else if (line) await this.#answer(line);
      } catch (error) {
        if (!(error instanceof PatchbayError)) throw error;
        this.#note(error.message);
        if (!process.stdin.isTTY) process.exitCode = 1;
      }
    }
    if (this.#conversation) this.#note(`To go on later: patchbay chat --conversation ${this.#conversation}`);
  }

  async #answer(message: string): Promise<ChatReply> {
    let reply = await this.#send({ message });
    for (let pending = reply.pending?.[0]; pending; pending = reply.pending?.[0]) {
      const { id } = pending;
      const { action, content = {} } = await this.#put(pending);
      reply = await this.#send(action === 'accept' ? { approve: [id], answers: { [id]: content } } : { deny: [id] });
    }
    if (reply.status === 'stopped') this.#note('Stopped.');
    if (reply.notice) this.#note(reply.notice);
    if (this.#json) process.stdout.write(`${JSON.stringify(reply)}\n`);
    return reply;
  }

  async #put({ tool, args, question }: Pending): Promise<Answer> {
    const asks = question ? 'has a question' : 'may change something';
    this.#note(`${tool} ${asks}. Its arguments: ${writeJson(args, 2)}`);
    if (this.#input)
      return askQuestion(question ?? { message: `The model wants to run ${tool}.`, schema: {} }, (prompt) =>
        this.#ask(prompt),
      );
    const remedy = question
      ? `It asked: ${question.message}`
      : `To run it unasked, add ${tool} to chat.allow in patchbay.yaml.`;
    this.#note(`There is no terminal to ask in, so the answer is no. ${remedy}`);
    return { action: 'decline' };
  }

  async #send(request: ChatRequest): Promise<ChatReply> {
    this.#reply = new Cancellation();
    try {
      return await this.#chat.send(
        { ...request, conversation: this.#conversation },
        { identity: this.#identity, cancellation: this.#reply, onEvent: (event) => this.#show(event) },
      );
    } finally {
      this.#reply = undefined;
      this.#endLine();
    }
  }

  #show(event: ChatEvent): void {
    if (event.type === 'start') this.#conversation = event.conversation;
    else if (event.type === 'retry') this.#note(`${event.message} Trying again.`);
    else if (event.type === 'call') this.#note(describeCall(event.call));
    else if (event.type === 'progress') this.#note(event.message && `  ${preview(event.message)}`);
    else if (event.type === 'text' && !this.#json) {
      process.stdout.write(printable(event.text));
      this.#midLine = !event.text.endsWith('\n');
    }
  }

  #note(line: string | undefined): void {
    if (!line) return;
    this.#endLine();
    process.stderr.write(`${printable(line)}\n`);
  }

  #endLine(): void {
    if (this.#midLine) process.stdout.write('\n');
    this.#midLine = false;
  }

  #openInput(): Interface {
    const terminal = createInterface({
      input: process.stdin,
      output: process.stdin.isTTY ? process.stderr : undefined,
    });
    const input = { terminal, lines: terminal[Symbol.asyncIterator](), closed: false };
    this.#input = input;
    return terminal.once('close', () => {
      input.closed = true;
    });
  }

  /** `undefined` once the input has ended. */
  async #ask(prompt: string): Promise<string | undefined> {
    if (!this.#input) return undefined;
    const { terminal, lines, closed } = this.#input;
    terminal.setPrompt(prompt);
    if (!closed) terminal.prompt();
    const { done, value } = await lines.next();
    return done ? undefined : value.trim();
  }
}
