import { hash } from 'node:crypto';
import { Cancellation } from '../../../base/cancellation.ts';
import { PatchbayError } from '../../../base/errors.ts';
import type { ConnectionSurroundings } from '../connection.ts';
import type { OAuthApp, OwnCredential, PersonalTarget } from '../personal.ts';
import { basicCredentials, setHeader } from './headers.ts';
import type { HeaderMap, HttpReply, HttpRequest, HttpSender, SendOptions } from './http-client.ts';
import type { PersonalSettings } from './settings.ts';
import type { Tls } from './tls-settings.ts';
import { type Credentials, Transport } from './transport.ts';

const LONGEST_TOKEN_REPLY = 1_000_000;

/** One caller's sockets, and what their requests carry. It is one object, since with many callers each is a cache miss. */
class Channel extends Transport implements Credentials {
  readonly #fixed: Credentials;
  readonly #header: string;
  readonly #value: string;

  constructor({ fixed, tls }: PersonalParts, header: string, value: string) {
    super(tls);
    const checked: HeaderMap = {};
    setHeader(checked, header, value);
    this.#fixed = fixed;
    [this.#header, this.#value] = Object.entries(checked)[0] as [string, string];
  }

  addTo(request: HttpRequest): HttpRequest {
    const wire = this.#fixed.addTo(request);
    wire.headers[this.#header] = this.#value;
    return wire;
  }

  removeFrom(target: string): string {
    return this.#fixed.removeFrom(target);
  }
}

export interface PersonalParts {
  address: URL;
  tls: Tls;
  /** What the connection adds for everyone. */
  fixed: Credentials;
  /** Carries no caller's requests, only those for tokens. */
  shared: HttpSender;
  addressOf(text: string, setting: string): URL;
}

/** Sends each request with its caller's own token, on sockets that no other caller uses. */
export class PersonalSender implements HttpSender {
  readonly target: PersonalTarget;
  readonly #parts: PersonalParts;
  readonly #header: string;
  readonly #prefix: string;
  /** Idle sockets close by themselves, so a channel needs no closing. */
  readonly #channels = new WeakMap<OwnCredential, Channel>();

  constructor(settings: PersonalSettings, parts: PersonalParts, { name, addSecret }: ConnectionSurroundings) {
    const { origin } = parts.address;
    const { header = 'Authorization', prefix = /^authorization$/i.test(header) ? 'Bearer' : '' } = settings;
    const app = appOf(settings, parts);
    if (app?.clientSecret) {
      addSecret(app.clientSecret);
      addSecret(basicCredentials(app.clientId, app.clientSecret));
    }
    // It does not depend on the client id, so a variable that is unset for a while voids nobody's credential.
    const provider = settings.tokenUrl ? parts.addressOf(settings.tokenUrl, 'tokenUrl').origin : '';
    const audience = hash('sha256', `${origin} ${provider}`);
    this.target = { name, origin, audience, app };
    this.#parts = parts;
    this.#header = header;
    this.#prefix = /\w$/.test(prefix) ? `${prefix} ` : prefix;
  }

  /** A 401 means that the API did nothing, so even a write may be sent again with a new token. */
  async send(request: HttpRequest, options: SendOptions): Promise<HttpReply> {
    const { step } = options;
    const { target } = this;
    if (!step) throw new PatchbayError('not_connected', `Connection "${target.name}" can be used only in a call.`);
    const { credentials } = step.host;
    const known = credentials.get(target, step);
    const credential = known instanceof Promise ? await known : known;
    const reply = await this.#sendWith(credential, request, options);
    // The reply stands even if the mark cannot be cleared.
    if (credential.accepted && reply.status < 300) await credential.accepted().catch(() => {});
    if (!this.#refuses(reply, options)) return reply;
    const second = await this.#sendWith(await credentials.replace(target, credential, step), request, options);
    if (this.#refuses(second, options)) throw credentials.refusal(target, step.host);
    return second;
  }

  #refuses({ status, redirected, request }: HttpReply, { writes, isExpected }: SendOptions): boolean {
    return status === 401 && !(redirected && writes) && request.origin === this.target.origin && !isExpected(status);
  }

  #sendWith(credential: OwnCredential, request: HttpRequest, options: SendOptions): Promise<HttpReply> {
    const channel = this.#channels.get(credential) ?? this.#open(credential);
    return channel.send(request, options, channel);
  }

  #open(credential: OwnCredential): Channel {
    const channel = new Channel(this.#parts, this.#header, this.#prefix + credential.token);
    this.#channels.set(credential, channel);
    return channel;
  }
}

function appOf(settings: PersonalSettings, { addressOf, shared }: PersonalParts): OAuthApp | undefined {
  const { authorizationUrl, tokenUrl, clientId } = settings;
  if (!authorizationUrl || !tokenUrl || !clientId) return undefined;
  return {
    ...settings,
    clientId,
    clientSecret: settings.clientSecret || undefined,
    authorizationUrl: addressOf(authorizationUrl, 'authorizationUrl').href,
    tokenUrl: addressOf(tokenUrl, 'tokenUrl').href,
    fetch: (url, init) => postForm(shared, new URL(url), init),
  };
}

/** No redirect is followed, because the body holds a code or a refresh token. */
async function postForm(sender: HttpSender, url: URL, init: RequestInit = {}): Promise<Response> {
  const label = 'The request for a token';
  const cancellation = new Cancellation();
  init.signal?.addEventListener('abort', () =>
    cancellation.cancel(new PatchbayError('timeout', `${label} got no answer in time.`)),
  );
  const headers = Object.fromEntries(new Headers(init.headers));
  const { status, bytes } = await sender.send(
    { method: 'POST', origin: url.origin, target: url.pathname + url.search, headers, body: String(init.body) },
    {
      cancellation,
      label,
      mostBytes: LONGEST_TOKEN_REPLY,
      writes: false,
      privateAddresses: 'allow',
      isExpected: () => true,
    },
  );
  return new Response(bytes.length > 0 ? bytes.toString() : null, { status });
}
