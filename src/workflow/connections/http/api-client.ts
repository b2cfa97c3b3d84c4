import { Cancellation } from '../../../base/cancellation.ts';
import { PatchbayError } from '../../../base/errors.ts';
import { extended } from '../../../base/extended.ts';
import type { ConnectionSurroundings } from '../connection.ts';
import type { PersonalTarget } from '../personal.ts';
import { unexpectedStatus } from './failures.ts';
import { FixedCredentials } from './fixed-credentials.ts';
import type { HttpClient, HttpReply, HttpRequest, SendOptions } from './http-client.ts';
import { OAuthTokens } from './oauth-tokens.ts';
import { PersonalSender } from './personal-sender.ts';
import type { HttpSettings } from './settings.ts';
import { readTls } from './tls-settings.ts';
import { Transport } from './transport.ts';

const TEST_TIMEOUT_MS = 10_000;

export class ApiClient implements HttpClient {
  readonly origin: string;
  readonly basePath: string;
  readonly lacksCredential: boolean;
  readonly personal: PersonalTarget | undefined;
  readonly #personal: PersonalSender | undefined;
  readonly #surroundings: ConnectionSurroundings;
  readonly #transport: Transport;
  readonly #credentials: FixedCredentials;
  readonly #tokens: OAuthTokens | undefined;

  constructor(settings: HttpSettings, surroundings: ConnectionSurroundings) {
    const address = httpAddress(settings.http, undefined, `"http" of connection "${surroundings.name}"`);
    this.origin = address.origin;
    this.basePath = address.pathname;
    this.#surroundings = surroundings;
    const tls = readTls(settings, surroundings);
    this.#transport = new Transport(tls);
    this.#credentials = new FixedCredentials(settings, address, surroundings.addSecret);
    const { bearer, basic, apiKey, oauth, personal } = settings.auth ?? {};
    const keys = [apiKey ?? []].flat().map(({ value }) => value);
    this.lacksCredential = [bearer, basic && basic.username + basic.password, oauth?.clientId, ...keys].includes('');
    if (oauth?.clientId) {
      const url = httpAddress(oauth.tokenUrl, address, `"tokenUrl" of connection "${surroundings.name}"`);
      this.#tokens = new OAuthTokens(oauth, url, this.#transport, surroundings);
    }
    if (!personal) return;
    const addressOf = (text: string, setting: string): URL =>
      httpAddress(text, address, `"${setting}" of connection "${surroundings.name}"`);
    const parts = { address, tls, fixed: this.#credentials, shared: this.#transport, addressOf };
    this.#personal = new PersonalSender(personal === true ? {} : personal, parts, surroundings);
    this.personal = this.#personal.target;
  }

  send(request: HttpRequest, options: SendOptions): Promise<HttpReply> {
    if (this.#personal) return this.#personal.send(request, options);
    if (this.#tokens) return this.#sendWithToken(request, options, this.#tokens);
    return this.#transport.send(request, options, this.#credentials);
  }

  /** Many APIs have nothing at their base address, so any answer but a refusal or a server fault counts. */
  async test(): Promise<string> {
    const label = `Connection "${this.#surroundings.name}"`;
    const cancellation = new Cancellation();
    const late = new PatchbayError('timeout', `${label} did not answer in 10s. Check its address.`);
    const timer = setTimeout(() => cancellation.cancel(late), TEST_TIMEOUT_MS);
    const mostBytes = this.#surroundings.limits.reply;
    // A personal connection has no credential to test, only an address.
    const reply = await (this.#personal ? this.#transport : this)
      .send(
        { method: 'HEAD', origin: this.origin, target: this.basePath, headers: {}, body: undefined },
        { cancellation, label, mostBytes, writes: false, privateAddresses: 'allow', isExpected: () => true },
      )
      .finally(() => clearTimeout(timer));
    if ((reply.status === 401 && !this.#personal) || (reply.status >= 500 && reply.status !== 501))
      throw unexpectedStatus(reply, label, this.lacksCredential);
    return `Reached ${this.origin}, which answered ${reply.status}.`;
  }

  close(): Promise<void> {
    return this.#transport.close();
  }

  /** A 401 means that the API did nothing, so even a write may be sent again with a new token. */
  async #sendWithToken(request: HttpRequest, options: SendOptions, tokens: OAuthTokens): Promise<HttpReply> {
    const sendWith = (token: string): Promise<HttpReply> => {
      const headers = extended(request.headers, { authorization: `Bearer ${token}` });
      return this.#transport.send({ ...request, headers }, options, this.#credentials);
    };
    const token = await tokens.get(options.cancellation);
    const reply = await sendWith(token);
    if (reply.status !== 401 || (reply.redirected && options.writes)) return reply;
    return sendWith(await tokens.get(options.cancellation, token));
  }
}

/** The message leaves the text out, since it may hold a password. */
function httpAddress(text: string, base: URL | undefined, setting: string): URL {
  const url = URL.parse(text, base?.href);
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new PatchbayError(
    'invalid_definition',
    `${setting} is not an HTTP address. Write it like https://api.example.`,
  );
}
