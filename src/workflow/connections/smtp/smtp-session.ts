import { Readable } from 'node:stream';
import MailComposer from 'nodemailer/lib/mail-composer';
import SMTPConnection, { type SMTPConnectionSendInfo } from 'nodemailer/lib/smtp-connection';
import { Cancellation } from '../../../base/cancellation.ts';
import { PatchbayError } from '../../../base/errors.ts';
import type { Mailbox, Message, Sent } from './message.ts';

export interface SmtpTarget {
  host: string;
  port: number;
  /** TLS from the first byte. */
  secure: boolean;
  startTls: boolean;
  ca: string | undefined;
  auth: { user: string; pass: string } | undefined;
}

type SmtpError = Error & { code?: string; response?: string; responseCode?: number; recipient?: string };
type Done<Result> = (error?: SmtpError | null, result?: Result) => void;

const TIMEOUTS = { connectionTimeout: 15_000, greetingTimeout: 15_000, dnsTimeout: 15_000, socketTimeout: 120_000 };

/** Connects, signs in, does the work and says goodbye. */
async function inSession<Result>(
  { host, port, secure, startTls, ca, auth }: SmtpTarget,
  cancellation: Cancellation,
  work: (connection: SMTPConnection, done: Done<Result>) => void,
): Promise<Result> {
  const tls = { requireTLS: startTls, ignoreTLS: !startTls, tls: { ca } };
  const connection = new SMTPConnection({ host, port, secure, ...tls, ...TIMEOUTS });
  const finished = new Promise<Result>((resolve, reject) => {
    const done: Done<Result> = (error, result) => (error ? reject(error) : resolve(result as Result));
    const proceed: Done<unknown> = (error) => (error ? reject(error) : work(connection, done));
    connection.on('error', reject).on('end', () => setImmediate(reject, new Error('It closed the connection')));
    connection.connect((error) => (auth && !error ? connection.login(auth, proceed) : proceed(error)));
  });
  try {
    const result = await cancellation.race(finished);
    connection.quit();
    return result;
  } catch (error) {
    connection.close();
    throw error;
  }
}

export async function greet(target: SmtpTarget): Promise<void> {
  await inSession(target, new Cancellation(), (_connection, done) => done()).catch((error) => {
    throw failure(target, error, false);
  });
}

export async function sendMessage(
  target: SmtpTarget,
  message: Message & { from: Mailbox },
  cancellation: Cancellation,
): Promise<Sent> {
  const composed = new MailComposer({ ...message, disableFileAccess: true, disableUrlAccess: true }).compile();
  const messageId = composed.messageId();
  const bytes = await composed.build();
  cancellation.throwIfCancelled();
  let handedOver = false;
  // The library reads this only once the server has asked for the text.
  const body = new Readable({
    read() {
      handedOver = true;
      this.push(bytes);
      this.push(null);
    },
  });
  const envelope = { ...composed.getEnvelope(), size: bytes.length };
  const { accepted, rejected, rejectedErrors } = await inSession<SMTPConnectionSendInfo>(
    target,
    cancellation,
    (connection, done) => connection.send(envelope, body, done),
  ).catch((error) => {
    throw error instanceof PatchbayError ? error : failure(target, error, handedOver);
  });
  if (rejected.length === 0) return { messageId, accepted };
  const cause = `The mail was sent to ${accepted.join(', ')}, but the server refused ${refusals(rejectedErrors)}.`;
  throw new PatchbayError('upstream_error', `${cause} Send it again only to those who were refused.`, {
    details: { messageId, accepted, rejected },
  });
}

const refusals = (errors: SmtpError[] = []): string =>
  errors.map(({ recipient, response }) => `${recipient} (${response})`).join(', ');

/** Only a message that the server cannot have taken may be tried again. */
function failure({ host, port }: SmtpTarget, error: SmtpError, handedOver: boolean): PatchbayError {
  const server = `The mail server at ${host}:${port}`;
  const { code, response, responseCode } = error;
  const reason = error.message.trim().replace(/\.$/, '');
  if (handedOver && !responseCode) {
    const cause = `${server} did not confirm the mail (${reason}), so it may have been sent. It was not repeated.`;
    return new PatchbayError('outcome_unknown', `${cause} Check before sending it again.`);
  }
  if (code === 'EAUTH')
    return new PatchbayError(
      'connection_failed',
      `${server} refused the sign-in (${reason}). Check the user and password.`,
    );
  if (code === 'ETLS' || /certificate|ssl/i.test(response ? '' : reason)) {
    const remedy = 'Check smtp:// or smtps:// against the port, and give "ca" for a private certificate.';
    return new PatchbayError(
      'connection_failed',
      `${server} gave no trusted encryption (${reason}), so nothing was sent. ${remedy}`,
    );
  }
  if (!responseCode) {
    const cause = `${server} cannot be reached (${reason}), so nothing was sent.`;
    return new PatchbayError('connection_failed', `${cause} Check its address, and that it is up.`, {
      retry: 'unsent',
    });
  }
  const { rejectedErrors } = error as { rejectedErrors?: SmtpError[] };
  const what = rejectedErrors ? refusals(rejectedErrors) : `the mail (${response})`;
  return new PatchbayError('upstream_error', `${server} refused ${what}. Nothing was sent.`, {
    retry: responseCode < 500 && !handedOver ? 'unsent' : undefined,
    details: { reply: responseCode },
  });
}
