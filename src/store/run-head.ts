import { parseJson, writeJson } from '../base/exact-json.ts';
import { wholeBody } from './run-payloads.ts';
import type { RunSummary } from './run-record.ts';
import type { RunRow } from './tables.ts';

// A row's head is what a list shows of the run, so it stays short whatever a caller or an upstream sent.

export const PREVIEW_CHARACTERS = 200;
/** A list reads a body up to this long, and makes the preview from its request. A longer one's is in its head. */
export const SHORT_BODY = 2000;
export const LONG_HEAD = 4000;
const MESSAGE_CHARACTERS = 1000;

type Head = Pick<RunSummary, 'caller' | 'client'> & Partial<RunSummary>;

function cut<Text extends string | undefined>(text: Text, characters = PREVIEW_CHARACTERS): Text {
  if (typeof text !== 'string' || text.length <= characters) return text;
  return `${text.slice(0, characters).replace(/[\ud800-\udbff]$/, '')}…` as Text;
}

export const previewOf = (argsJson: string): string => cut(argsJson);

export const argumentsIn = (request: unknown): unknown =>
  (request as { params?: { arguments?: unknown } } | null)?.params?.arguments;

export const previewIn = (body: string): string =>
  previewOf(writeJson(argumentsIn(parseJson(wholeBody(body)).request) ?? {}));

/** The parts of a head that have no bound, each in its short form. */
function shortParts({ error, client, caller }: Head) {
  const { via, name, version, protocolVersion } = client;
  return {
    error: error && { code: error.code, message: cut(error.message, MESSAGE_CHARACTERS), step: cut(error.step) },
    client: { via, name: cut(name), version: cut(version), protocolVersion: cut(protocolVersion) },
    caller:
      writeJson(caller).length < LONG_HEAD / 2
        ? caller
        : { id: caller.id, name: cut(caller.name), email: cut(caller.email), scopes: [], claims: {} },
  };
}

/** Drops what makes a head long. */
export function shortHead(head: string): string {
  if (head.length <= LONG_HEAD) return head;
  const whole: Head = parseJson(head);
  return writeJson({ ...whole, ...shortParts(whole) });
}

/** Moves what makes a head long into the body, whose fields take the place of the head's in the whole record. */
export function withShortHead<Row extends Pick<RunRow, 'head' | 'body'>>(row: Row): Row {
  if (row.head.length <= LONG_HEAD) return row;
  const whole: Head = parseJson(row.head);
  const short = shortParts(whole);
  const moved = (Object.keys(short) as (keyof typeof short)[]).map((part) => {
    const json = writeJson(whole[part]);
    return json.length > writeJson(short[part]).length ? `"${part}":${json},` : '';
  });
  const head = writeJson({ ...whole, ...short, argsPreview: whole.argsPreview ?? previewIn(row.body) });
  return { ...row, head, body: `{${moved.join('')}${row.body.slice(1)}` };
}
