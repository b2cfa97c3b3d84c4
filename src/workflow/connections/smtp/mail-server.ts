import { unescape as percentDecode } from 'node:querystring';
import type { Cancellation } from '../../../base/cancellation.ts';
import { PatchbayError } from '../../../base/errors.ts';
import type { ConnectionSurroundings, OpenConnection } from '../connection.ts';
import { readTls } from '../http/tls-settings.ts';
import { type Mailbox, type Message, readMailbox, type Sent } from './message.ts';
import type { SmtpSettings } from './settings.ts';
import type { SmtpTarget } from './smtp-session.ts';

declare module '../connection.ts' {
  interface ConnectionTypes {
    smtp: MailServer;
  }
}

const LOOPBACK = /^(localhost|127(\.\d+){3}|::1)$/;

/** Each message has a session of its own, so a connection that has gone stale never leaves an outcome in doubt. */
export class MailServer implements OpenConnection {
  readonly #name: string;
  readonly #target: SmtpTarget;
  readonly #from: Mailbox | undefined;

  constructor(settings: SmtpSettings, surroundings: ConnectionSurroundings) {
    const { name, addSecret } = surroundings;
    const url = URL.parse(settings.smtp);
    if (!url?.hostname || url.search || url.hash || url.pathname.length > 1) {
      const remedy = 'Write smtp://host:587, and put a password with special characters under "password".';
      throw new PatchbayError('invalid_definition', `The connection "${name}" has no valid URL. ${remedy}`);
    }
    const host = url.hostname.replace(/^\[|\]$/g, '').toLowerCase();
    const secure = url.protocol === 'smtps:';
    const { username: user = percentDecode(url.username), password: pass = percentDecode(url.password) } = settings;
    if (settings.password) addSecret(pass);
    const { ca } = readTls(settings, surroundings);
    const startTls = settings.startTls ?? (!!ca || !LOOPBACK.test(host));
    const port = Number(url.port) || (secure ? 465 : 587);
    this.#name = name;
    this.#target = { host, port, secure, startTls, ca, auth: user ? { user, pass } : undefined };
    this.#from = readMailbox(settings.from ?? user);
  }

  async send(message: Message, cancellation: Cancellation): Promise<Sent> {
    const from = message.from ?? this.#from;
    if (!from) {
      const remedy = `Give the connection "${this.#name}" one address as "from".`;
      throw new PatchbayError('invalid_definition', `The mail has no sender, so it was not sent. ${remedy}`);
    }
    const { sendMessage } = await import('./smtp-session.ts');
    return sendMessage(this.#target, { ...message, from }, cancellation);
  }

  async test(): Promise<string> {
    const { host, port, auth } = this.#target;
    await (await import('./smtp-session.ts')).greet(this.#target);
    return `The mail server at ${host}:${port} answers${auth ? ', and accepts the password' : ''}.`;
  }

  async close(): Promise<void> {}
}
