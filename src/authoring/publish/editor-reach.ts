import { ANONYMOUS, type Identity } from '../../access/identity.ts';
import { mayReach, rulesOf } from '../../access/rights.ts';
import { matchesGlob } from '../../base/glob.ts';
import { isPlainObject, type PlainObject } from '../../base/plain-object.ts';
import { Composition, splitReference } from '../../catalog/composition.ts';
import type { Entry } from '../../catalog/entry.ts';
import type { LiveServer } from '../../catalog/live-server.ts';
import { everyRule } from '../../catalog/run-rules.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { compileParts } from '../../workflow/expression/template.ts';
import { choosesHost } from '../../workflow/steps/http/address-template.ts';

const PLAIN_CONNECTION_KEYS = new Set(['http', 'headers', 'query']);
const OTHER_FILES = /\b(attach|vacuum|pragma)\b/i;
const ANY_CALLER: Identity = { ...ANONYMOUS, role: 'caller' };

/** What the parts of one server file would reach, and whether an editor may reach it. */
export class EditorReach {
  readonly #runtime: Runtime;
  readonly #server: LiveServer;
  readonly #servers: ReadonlyMap<string, LiveServer>;
  readonly #composition: Composition;
  /** The least that someone needs to use this server. */
  readonly #audience: Identity;

  constructor(runtime: Runtime, server: LiveServer) {
    this.#runtime = runtime;
    this.#server = server;
    this.#servers = new Map([...runtime.catalog.servers, [server.id, server]]);
    this.#composition = new Composition(this.#servers);
    this.#audience = server.access === 'public' ? ANONYMOUS : ANY_CALLER;
  }

  /** It reads no variable and no file, and leads to a host that an admin has listed. */
  isPlainConnection(settings: unknown): boolean {
    return (
      isPlainObject(settings) &&
      Object.keys(settings).every((key) => PLAIN_CONNECTION_KEYS.has(key)) &&
      !JSON.stringify(settings).includes('${{') &&
      this.#isListedHost(settings.http)
    );
  }

  /** An include widens nothing by itself, but a `call` step that names this server would follow it. */
  mayInclude(pattern: string): boolean {
    const other = this.#servers.get(splitReference(pattern)[0]);
    return !!other && this.#isWhollyOpen(other);
  }

  /** What in a tool, a resource or a prompt is beyond an editor, as the end of a sentence that starts with "it". */
  beyondEditors(entry: unknown, connections: PlainObject): string | undefined {
    if (isPlainObject(entry) && entry.folder !== undefined) return 'serves a folder of this machine.';
    for (const step of mapsWithin(entry)) {
      const reached = this.#byConnection(step, connections) ?? this.#byAddress(step.http) ?? this.#byCall(step.call);
      if (reached) return reached;
    }
    return undefined;
  }

  #byConnection({ connection, query, write }: PlainObject, connections: PlainObject): string | undefined {
    if (typeof connection !== 'string' || !Object.hasOwn(connections, connection)) return undefined;
    if (write && 'sqlite' in Object(connections[connection]) && OTHER_FILES.test(String(query)))
      return 'has ATTACH, VACUUM or PRAGMA in a SQLite query, which can reach other files.';
    const name = `${this.#server.id}/${connection}`;
    const isShared = this.#runtime.settings.editors.connections.some((pattern) => matchesGlob(pattern, name));
    if (isShared || this.isPlainConnection(connections[connection])) return undefined;
    return `uses the connection "${connection}". To let editors use it, add ${name} to "editors.connections" in patchbay.yaml.`;
  }

  /** A host that is written out is trusted at run time, even if it is private. One that an expression gives is checked. */
  #byAddress(http: unknown): string | undefined {
    if (!isPlainObject(http)) return undefined;
    if (http.allowPrivate) return 'has "allowPrivate".';
    if (http.connection !== undefined || typeof http.url !== 'string') return undefined;
    const ignore = (): void => {};
    const site = { path: [], names: new Set<string>(), limits: this.#runtime.limits };
    const parts = compileParts(http.url, { ...site, report: ignore, onReference: ignore, onSandboxNeeded: ignore });
    if (choosesHost(parts) || this.#isListedHost(parts[0])) return undefined;
    return `sends a request to ${http.url}. To let editors do so, add its host to "editors.hosts" in patchbay.yaml.`;
  }

  /** A `call` step asks no rights when it runs, so an editor's may lead only where its callers could go anyway. */
  #byCall(call: unknown): string | undefined {
    if (!isPlainObject(call) || typeof call.tool !== 'string') return undefined;
    const [id, name] = splitReference(call.tool);
    const other = this.#servers.get(id);
    if (other && (this.#isWhollyOpen(other) || this.#namesOnlyOpenTools(other, name))) return undefined;
    return `calls ${call.tool}, which is not open to every caller of this server.`;
  }

  /** Every tool that the name could come to mean counts, since the one that it means today may be removed. */
  #namesOnlyOpenTools(other: LiveServer, name: string): boolean {
    const { index, sources } = this.#composition.of(other);
    const isUnknown = ({ settings, providers }: LiveServer): boolean =>
      !!settings.disabled || providers.some(({ health, tools }) => health && tools.length === 0);
    const meant = index.all.filter(({ key, listing }) => [key, listing.name, listing.title].includes(name));
    return ![...sources].some(isUnknown) && meant.length > 0 && meant.every((entry) => this.#isOpen(entry));
  }

  #isOpen(entry: Entry): boolean {
    if (entry.server !== this.#server) return entry.usableBy(this.#audience);
    return !rulesOf(entry.server, entry.tool).some(({ allow }) => allow);
  }

  #isWhollyOpen(other: LiveServer): boolean {
    return [...this.#composition.of(other).sources].every(
      (source) =>
        !source.settings.disabled && mayReach(this.#audience, source) && !everyRule(source).some(({ allow }) => allow),
    );
  }

  #isListedHost(address: unknown): boolean {
    const host = typeof address === 'string' && URL.parse(address)?.host;
    return !!host && this.#runtime.settings.editors.hosts.some((pattern) => matchesGlob(pattern.toLowerCase(), host));
  }
}

/** Every map at any depth, so that no kind of block can hide a step. */
function* mapsWithin(value: unknown): Generator<PlainObject> {
  if (isPlainObject(value)) yield value;
  if (typeof value === 'object' && value !== null) for (const inner of Object.values(value)) yield* mapsWithin(inner);
}
