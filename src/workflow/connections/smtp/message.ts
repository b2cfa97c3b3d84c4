import { PatchbayError } from '../../../base/errors.ts';

export interface Mailbox {
  name: string;
  address: string;
}

export interface Message {
  from: Mailbox | undefined;
  to: Mailbox[];
  cc: Mailbox[];
  bcc: Mailbox[];
  replyTo: Mailbox[];
  subject: string;
  text: string | undefined;
  html: string | undefined;
  attachments: { filename: string; contentType: string | undefined; content: Buffer }[];
}

export interface Sent {
  messageId: string;
  accepted: string[];
}

const LONGEST_MAILBOX = 500;
const PART = String.raw`[^\s\p{Cc}@<>()[\]\\,;:"]+`;
const ADDRESS = `${PART}@${PART}`;
const MAILBOX = new RegExp(
  String.raw`^(?:(${ADDRESS})|(?:"([^\p{Cc}"\\]*)" *|([^\p{Cc}"<>@,;]*))<(${ADDRESS})>)$`,
  'u',
);

/** Exactly one `a@b.c` or `Name <a@b.c>`. A mail library would read a list, a group or a second line into it. */
export function readMailbox(value: unknown): Mailbox | undefined {
  const match = typeof value === 'string' && value.length <= LONGEST_MAILBOX && MAILBOX.exec(value.trim());
  return match ? { name: (match[2] ?? match[3] ?? '').trim(), address: match[1] ?? match[4] ?? '' } : undefined;
}

export const notOneAddress = (value: unknown, place: string): string =>
  `${place} must be one address, such as ana@example.com or Ana <ana@example.com>, but is ${String(JSON.stringify(value)).slice(0, 200)}.`;

export function toMailbox(value: unknown, place: string): Mailbox {
  const mailbox = readMailbox(value);
  if (mailbox) return mailbox;
  throw notSent(notOneAddress(value, place));
}

export const notSent = (cause: string): PatchbayError =>
  new PatchbayError('invalid_arguments', `${cause} Nothing was sent.`);
