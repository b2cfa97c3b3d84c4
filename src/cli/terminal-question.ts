import { createInterface } from 'node:readline/promises';
import type { PlainObject } from '../base/exact-json.ts';
import type { Peer } from '../calls/call.ts';
import type { Answer, Question } from '../calls/durable/types.ts';
import { lazyValidator } from '../workflow/json-schema/schema-validator.ts';
import { printable } from './output.ts';

/** Gives `undefined` once the input has ended. */
type ReadLine = (prompt: string) => Promise<string | undefined>;

/** Asks for a yes, and then for each field. Anything but a yes is a no. */
export async function askQuestion(
  { message, schema }: Pick<Question, 'message' | 'schema'>,
  readLine: ReadLine,
): Promise<Answer> {
  const fields = Object.entries((schema.properties ?? {}) as Record<string, PlainObject>);
  const reply = await readLine(`${printable(message)}\n${fields.length > 0 ? 'Answer this' : 'Go on'}? [y/N] `);
  if (!/^y(es)?$/i.test(reply?.trim() ?? '')) return { action: reply === undefined ? 'cancel' : 'decline' };
  const content: PlainObject = {};
  for (const [name, field] of fields) {
    const required = Array.isArray(schema.required) && schema.required.includes(name);
    const validate = lazyValidator({ properties: { [name]: field }, required: required ? [name] : [] });
    for (let faults: string[] | undefined = []; faults; ) {
      const line = await readLine(printable([...faults, promptFor(name, field, required)].join('\n')));
      if (line === undefined) return { action: 'cancel' };
      const value = line.trim() === '' ? field.default : typedValue(line.trim(), field);
      faults = validate({ [name]: value });
      if (!faults && value !== undefined) content[name] = value;
    }
  }
  return { action: 'accept', content };
}

function promptFor(name: string, field: PlainObject, required: boolean): string {
  const { enum: values, oneOf, anyOf } = (field.items ?? field) as Record<string, PlainObject[] | undefined>;
  const choices = values ?? (oneOf ?? anyOf)?.map((choice) => choice.const);
  const hints = [
    field.description,
    choices && `${field.type === 'array' ? 'any' : 'one'} of ${choices.join(', ')}`,
    field.type === 'boolean' && 'y or n',
    field.default === undefined ? !required && 'optional' : `by default ${field.default}`,
  ].filter(Boolean);
  return `${field.title ?? name}${hints.length > 0 ? ` (${hints.join('; ')})` : ''}: `;
}

/** Text that is not of the field's type stays text, so that the schema names the fault. */
function typedValue(text: string, { type }: PlainObject): unknown {
  if (type === 'array') return text.split(',').map((item) => item.trim());
  if (type === 'boolean' && /^(y(es)?|true|no?|false)$/i.test(text)) return /^[yt]/i.test(text);
  return (type === 'number' || type === 'integer') && Number.isFinite(Number(text)) ? Number(text) : text;
}

/** Progress goes to standard error. Questions are asked if a person is at the keyboard, and else wait in the inbox. */
export function terminalPeer(): Peer {
  const peer: Peer = {
    progress: ({ message }) => message && console.error(printable(message)),
    log: ({ level, data }) =>
      level !== 'debug' &&
      console.error(printable(`${level}: ${typeof data === 'string' ? data : JSON.stringify(data)}`)),
  };
  if (!process.stdin.isTTY) return peer;
  let turn: Promise<unknown> = Promise.resolve();
  const ask: Peer['ask'] = ({ params = {} }, signal) => {
    const question = { message: String(params.message), schema: params.requestedSchema as PlainObject };
    const answer = turn.then(() => askOnTerminal(question, signal));
    turn = answer.catch(() => {});
    return answer;
  };
  return { ...peer, capabilities: { elicitation: {} }, ask };
}

async function askOnTerminal(question: Pick<Question, 'message' | 'schema'>, signal: AbortSignal): Promise<Answer> {
  signal.throwIfAborted();
  const terminal = createInterface({ input: process.stdin, output: process.stderr, signal });
  const lines = terminal[Symbol.asyncIterator]();
  try {
    const answer = await askQuestion(question, async (prompt) => {
      terminal.setPrompt(prompt);
      terminal.prompt();
      return (await lines.next()).value;
    });
    signal.throwIfAborted();
    return answer;
  } finally {
    terminal.close();
  }
}
