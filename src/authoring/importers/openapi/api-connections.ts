import { PatchbayError } from '../../../base/errors.ts';
import type { PlainObject } from '../../../base/exact-json.ts';
import { escapeTemplate } from '../../../workflow/expression/template.ts';
import { listOf, objectOf, textOf, textsOf, unusedName } from './loose.ts';
import type { Operation } from './operations.ts';
import { personalCredential, personalRank } from './personal-security.ts';
import type { ReadDocument } from './read-document.ts';
import { resolved } from './references.ts';
import { authSettings, type Credential, credentialFor } from './security.ts';

export interface ApiConnection {
  name: string;
  address: string;
  credentials: Credential[];
  scopes: Set<string>;
}

interface Choices {
  id: string;
  baseUrl?: string;
  auth?: string;
  personal?: boolean;
}

/** Schemes that a request needs together, each with its scopes. */
type Requirement = (readonly [scheme: string, scopes: unknown])[];

/** Stands for an `Authorization` header that a document lists as a parameter, in place of a security scheme. */
const HEADER_SCHEME = 'authorization';

const words = (text: string): string[] => text.replace(/([a-z\d])([A-Z])/g, '$1 $2').match(/[A-Za-z\d]+/g) ?? [];

/** One connection for each pairing of an address with credentials that the operations use. */
export class ApiConnections {
  /** Variables for `.env`, and what each empty one is for. */
  readonly secrets: Record<string, string> = {};
  readonly purposes = new Map<string, string>();
  readonly #id: string;
  readonly #document: ReadDocument;
  readonly #baseUrl: URL | undefined;
  readonly #schemes: Map<string, unknown>;
  readonly #personal: boolean;
  readonly #usualSecurity: unknown;
  /** The scheme that was asked for; `null` for none. */
  readonly #chosen: string | null | undefined;
  /** The variable that holds each address. */
  readonly #addresses = new Map<string, string>();
  readonly #credentials = new Map<string, Credential>();
  readonly #connections = new Map<string, ApiConnection>();

  constructor({ id, baseUrl, auth, personal = false }: Choices, document: ReadDocument, operations: Operation[]) {
    const { root } = document;
    this.#id = id;
    this.#personal = personal;
    this.#document = document;
    this.#baseUrl = baseUrl ? parseBaseUrl(baseUrl) : undefined;
    this.#schemes = new Map(
      Object.entries(objectOf(root.securityDefinitions ?? objectOf(root.components).securitySchemes)),
    );
    this.#chosen = auth ? this.#schemeNamed(auth) : undefined;
    // Some documents define a scheme and never say where it applies. An empty credential is not sent, so it is safe to offer.
    const neverApplied = !operations.some(({ written }) => written.security);
    this.#usualSecurity =
      root.security ?? (neverApplied ? [...this.#schemes.keys()].map((name) => ({ [name]: [] })) : []);
  }

  get hasCredentials(): boolean {
    return this.#credentials.size > 0;
  }

  get unusedSchemes(): string[] {
    return [...this.#schemes.keys()].filter(
      (name) => !this.#credentials.has(`true ${name}`) && !this.#credentials.has(`false ${name}`),
    );
  }

  for(operation: Operation, parameters: PlainObject[]): ApiConnection {
    const choices = listOf(operation.written.security ?? this.#usualSecurity).map((choice) =>
      Object.entries(objectOf(choice)).filter(([name]) => this.#schemes.has(name)),
    );
    const listsHeader = parameters.some(
      (one) => one.in === 'header' && String(one.name).toLowerCase() === HEADER_SCHEME,
    );
    const offered: Requirement[] = choices.filter((choice) => choice.length > 0);
    if (listsHeader || (this.#personal && this.#schemes.size === 0)) offered.push([[HEADER_SCHEME, []]]);
    if (this.#personal) offered.sort((a, b) => this.#bestIn(b).rank - this.#bestIn(a).rank);
    const [stated = []] = offered;
    const chosen = this.#chosen;
    const asked = chosen
      ? (choices.find((choice) => choice.some(([name]) => name === chosen)) ?? [[chosen, []] as const])
      : [];
    const required = chosen === undefined ? stated : asked;
    const own = this.#personal && required.length > 0 ? this.#personalIn(required) : undefined;
    const credentialOf = (name: string): Credential => this.#credential(name, name === own);
    const schemes = required.map(([name]) => name).sort();
    const address = this.#addressOf(operation);
    const key = JSON.stringify([address, schemes]);
    const connection = this.#connections.get(key) ?? {
      name: unusedName(
        words(schemes.join(' ')).join('_').toLowerCase() || 'api',
        new Set([...this.#connections.values()].map(({ name }) => name)),
      ),
      address,
      credentials: schemes.map(credentialOf),
      scopes: new Set<string>(),
    };
    this.#connections.set(key, connection);
    for (const [name, scopes] of required) {
      if (credentialOf(name).oauth ?? credentialOf(name).personal)
        for (const scope of textsOf(scopes)) connection.scopes.add(scope);
    }
    return connection;
  }

  settings(): PlainObject {
    return Object.fromEntries(
      [...this.#connections.values()].map(({ name, address, credentials, scopes }) => [
        name,
        { http: address, ...authSettings(credentials, [...scopes].sort()) },
      ]),
    );
  }

  #schemeNamed(wanted: string): string | null {
    const word = wanted.toLowerCase();
    const own = [...this.#schemes.keys()].find((name) => name.toLowerCase() === word);
    if (own || word === 'none') return own ?? null;
    if (word === 'bearer' || word === 'basic') {
      this.#schemes.set(word, { type: 'http', scheme: word });
      return word;
    }
    const known = [...this.#schemes.keys(), 'bearer', 'basic', 'none'].join(', ');
    throw new PatchbayError(
      'invalid_request',
      `The document has no security scheme "${wanted}". Choose from: ${known}.`,
    );
  }

  /** The scheme that best carries a caller's own token. */
  #bestIn(requirement: Requirement): { name: string; rank: number } {
    const ranked = requirement.map(([name]) => ({ name, rank: personalRank(this.#scheme(name)) }));
    return ranked.reduce((best, next) => (next.rank > best.rank ? next : best));
  }

  #personalIn(requirement: Requirement): string {
    const { name, rank } = this.#bestIn(requirement);
    if (rank > 0) return name;
    const cause = `It takes ${name}, which cannot carry a caller's own token in a header.`;
    throw new PatchbayError('invalid_request', `${cause} Choose another with --auth, or import it without --personal.`);
  }

  #scheme(name: string): PlainObject {
    return resolved(this.#document.root, this.#schemes.get(name));
  }

  #credential(name: string, isPersonal: boolean): Credential {
    const key = `${isPersonal} ${name}`;
    const credential =
      this.#credentials.get(key) ??
      (isPersonal ? personalCredential : credentialFor)(this.#scheme(name), (suffix, purpose) => {
        const own = this.#schemes.size > 1 ? words(name).join('_').toUpperCase() : '';
        const wanted = this.#variableName(own.includes(suffix) ? own : `${own}_${suffix}`);
        // Many APIs answer without the credential that they declare, or behind a proxy that adds it.
        return this.#variable(unusedName(wanted, this.purposes), '', purpose, " ?? ''");
      });
    this.#credentials.set(key, credential);
    return credential;
  }

  #variableName(rest: string): string {
    return words(`${/^\d/.test(this.#id) ? 'API' : ''} ${this.#id} ${rest}`)
      .join('_')
      .toUpperCase();
  }

  #variable(name: string, value: string, purpose: string, fallback = ''): string {
    this.secrets[name] = value;
    if (!value) this.purposes.set(name, purpose);
    return `\${{ env.${name}${fallback} }}`;
  }

  #addressOf(operation: Operation): string {
    const stated = statedAddress(this.#document, operation);
    const isRelative = !/^https?:\/\//i.test(stated);
    const base = this.#baseUrl;
    // A document that gives only a path needs that path after a bare host.
    const given = base && isRelative && base.pathname === '/' && !base.search ? new URL(stated, base) : base;
    const url = given ?? URL.parse(stated, this.#document.url?.origin.concat(this.#document.url.pathname));
    if (url && !/%7B|\{/.test(url.href))
      return this.#addressVariable(url.search ? url.href : url.href.replace(/\/$/, ''));
    const path = isRelative ? escapeTemplate(stated.replace(/^\.?\/?/, '/').replace(/\/$/, '')) : '';
    return (
      this.#addressVariable('', `the API's address, such as ${isRelative ? 'https://api.example' : stated}`) + path
    );
  }

  /** Addresses go in `.env`, so that one file serves staging and production. */
  #addressVariable(address: string, purpose = ''): string {
    const name =
      this.#addresses.get(address) ?? unusedName(this.#variableName('URL'), new Set(this.#addresses.values()));
    this.#addresses.set(address, name);
    return this.#variable(name, address, purpose);
  }
}

function parseBaseUrl(text: string): URL {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new PatchbayError(
    'invalid_request',
    'The base URL is not an HTTP address. Write it like https://api.example/v1.',
  );
}

/** The address as the document gives it, whole or relative. */
function statedAddress({ root, url }: ReadDocument, { written, pathItem }: Operation): string {
  const servers = [written.servers, pathItem.servers, root.servers].map(listOf).find((list) => list.length > 0);
  if (!servers) {
    const schemes = textsOf(written.schemes ?? root.schemes);
    const plain =
      schemes.length > 0 ? schemes.includes('http') && !schemes.includes('https') : url?.protocol === 'http:';
    const host = textOf(root.host).replace(/^\w+:\/\/|\/$/g, '');
    return (host && `${plain ? 'http' : 'https'}://${host}`) + textOf(root.basePath).replace(/^\/?/, '/');
  }
  const addresses = servers.map((server) => {
    const { url: template = server, variables } = objectOf(server);
    return textOf(template)
      .replace(/\{([^{}]+)\}/g, (placeholder, name: string) =>
        textOf(objectOf(objectOf(variables)[name]).default ?? placeholder),
      )
      .replace(/^(?:\/\/|(?=[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}(?:[:/]|$)))/i, 'https://');
  });
  return addresses.find((address) => !/^(?!https?:)\w+:/i.test(address)) || '/';
}
