import { isPlainObject } from '../../../base/exact-json.ts';
import { type Message, notSent, toMailbox } from '../../connections/smtp/message.ts';

/** The step's settings once evaluated, as they are recorded. */
export interface EmailInput {
  from?: unknown;
  to?: unknown;
  cc?: unknown;
  bcc?: unknown;
  replyTo?: unknown;
  subject: string;
  text?: string;
  html?: string;
  attachments?: unknown;
}

const MOST_RECIPIENTS = 100;
const MEDIA_TYPE = /^[\w.+-]+\/[\w.+-]+(; ?[\w-]+=[\w.+-]+)*$/;

const listOf = (value: unknown): unknown[] => [value ?? []].flat();
const oneLine = (text: string): string => text.replace(/\s*\p{Cc}[\s\p{Cc}]*/gu, ' ').trim();

/** Checks every value, so that none can add a header or a recipient, or name a file to be read. */
export function toMessage(input: EmailInput): Message {
  const mailboxes = (key: 'to' | 'cc' | 'bcc' | 'replyTo') =>
    listOf(input[key]).map((value) => toMailbox(value, `Each of "${key}"`));
  const [to, cc, bcc] = [mailboxes('to'), mailboxes('cc'), mailboxes('bcc')];
  const count = to.length + cc.length + bcc.length;
  if (count === 0 || count > MOST_RECIPIENTS)
    throw notSent(`A mail needs from 1 to ${MOST_RECIPIENTS} recipients, and this one has ${count}.`);
  return {
    from: input.from === undefined ? undefined : toMailbox(input.from, '"from"'),
    ...{ to, cc, bcc, replyTo: mailboxes('replyTo') },
    subject: oneLine(input.subject),
    text: input.text,
    html: input.html,
    attachments: listOf(input.attachments).map(toAttachment),
  };
}

function toAttachment(value: unknown, index: number): Message['attachments'][number] {
  const place = `Attachment ${index + 1}`;
  const { filename, mediaType, text, base64 } = isPlainObject(value) ? value : {};
  const data = text ?? base64;
  if (typeof filename !== 'string' || typeof data !== 'string')
    throw notSent(`${place} needs a "filename", and text under "text" or "base64".`);
  if (mediaType !== undefined && !MEDIA_TYPE.test(String(mediaType)))
    throw notSent(`${place} needs a "mediaType" such as text/csv.`);
  const isText = typeof text === 'string';
  if (!isText && /[^\w+/=\s-]/.test(data)) throw notSent(`${place} has something other than base64 under "base64".`);
  const content = Buffer.from(data, isText ? 'utf8' : 'base64');
  return { filename: oneLine(filename), contentType: mediaType as string | undefined, content };
}
