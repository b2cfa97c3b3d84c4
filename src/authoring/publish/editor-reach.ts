import { ANONYMOUS, type Identity } from '../../access/identity.ts';
import { mayReach, rulesOf } from '../../access/rights.ts';
import { isPlainObject, type PlainObject } from '../../base/exact-json.ts';
import { matchesGlob, splitReference } from '../../base/glob.ts';
import { valueAt } from '../../base/value-paths.ts';
import { Composition } from '../../catalog/composition.ts';
import type { PublishedTool } from '../../catalog/endpoint.ts';
import type { LiveServer } from '../../catalog/live-server.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { Connection, EditorLimits } from '../../workflow/connections/connection.ts';
import { sourcesOf } from '../../workflow/definition/load-documents.ts';
import type { StepSource } from '../../workflow/engine/step-kind.ts';

export const SECTIONS = ['tools', 'resources', 'prompts'] as const;
const ANY_CALLER: Identity = { ...ANONYMOUS, role: 'caller' };

/** What the parts of one server file would reach, and whether an editor may reach it. */
export class EditorReach {
  readonly #runtime: Runtime;
  readonly #server: LiveServer;
  readonly #servers: ReadonlyMap<string, LiveServer>;
  readonly #composition: Composition;
  readonly #editors: EditorLimits;
  /** The least that someone needs to use this server. */
  readonly #audience: Identity;

  constructor(runtime: Runtime, server: LiveServer) {
    this.#runtime = runtime;
    this.#server = server;
    this.#servers = new Map([...runtime.catalog.servers, [server.id, server]]);
    this.#composition = new Composition(this.#servers);
    this.#editors = { limits: runtime.limits, isListedHost: (address) => this.#isListedHost(address) };
    this.#audience = server.access === 'public' ? ANONYMOUS : ANY_CALLER;
  }

  /** It reads no variable, and its kind lets an editor write it. */
  isPlainConnection(name: string): boolean {
    const { connections, file } = this.#server.definition ?? {};
    const rules = connections?.find((connection) => connection.name === name)?.kind.editors;
    const entry = valueAt(file?.data, ['connections', name]);
    return (
      !!rules &&
      isPlainObject(entry) &&
      Object.keys(entry).every((key) => rules.settings.includes(key)) &&
      !JSON.stringify(entry).includes('${{') &&
      rules.allows(entry, this.#editors)
    );
  }

  /** An include widens nothing by itself, but a `call` step that names this server would follow it. */
  mayInclude(pattern: string): boolean {
    const other = this.#servers.get(splitReference(pattern)[0]);
    return !!other && this.#isWhollyOpen(other);
  }

  /** What in a tool, a resource or a prompt is beyond an editor, as the end of a sentence that starts with "it". */
  beyondEditors(section: (typeof SECTIONS)[number], key: string): string | undefined {
    const entry = this.#server.definition?.[section].find((other) => other.key === key);
    if (!entry) return 'does not load.';
    if (Object(entry.settings).folder !== undefined) return 'serves a folder of this machine.';
    return sourcesOf(entry)
      .flatMap((step) => [
        ...step.connections.map((connection) => this.#byConnection(connection, Object(step.settings))),
        this.#byKind(step),
        ...step.tools.map((tool) => this.#byCall(tool)),
      ])
      .find(Boolean);
  }

  /** The same, by what its connections lead to. An editor cannot change those, so the live server's are asked. */
  async secretsReached(section: (typeof SECTIONS)[number], key: string): Promise<string | undefined> {
    const entry = this.#server.definition?.[section].find((other) => other.key === key);
    const live = this.#runtime.catalog.servers.get(this.#server.id)?.definition?.connections;
    for (const { connections, settings } of entry ? sourcesOf(entry) : []) {
      for (const own of connections) {
        const connection: Connection = live?.find(({ name }) => name === own.name) ?? own;
        const reason = await connection.kind.stepReachesSecrets?.(Object(settings), connection);
        if (reason) return reason;
      }
    }
    return undefined;
  }

  /** The same for a trigger. It runs its tool with nobody's rights asked, so the tool must be one that an editor could write. */
  triggerBeyondEditors(name: string): string | undefined {
    const { id, definition, settings: top } = this.#server;
    const trigger = definition?.triggers.find((other) => other.name === name);
    if (!trigger) return 'does not load.';
    if (trigger.hmac) return 'has a secret, and lets in senders who have no key.';
    if (trigger.settings.servers?.some((pattern) => pattern !== id)) return 'hears the events of other servers.';
    const tool = definition?.tools.find((other) => other.name === trigger.tool);
    if (!tool) return 'runs a tool of the service.';
    const isGuarded = [top, ...rulesOf(this.#server, tool)].some(({ allow }) => allow);
    if (isGuarded || this.#composition.find(`${id}/${tool.name}`)?.hidden)
      return `runs "${tool.key}", which is not open to every caller.`;
    const reached = this.beyondEditors('tools', tool.key);
    return reached && `runs "${tool.key}", which ${reached}`;
  }

  #byConnection({ name, kind }: Connection, step: PlainObject): string | undefined {
    const entry = valueAt(this.#server.definition?.file.data, ['connections', name]);
    const reason = kind.stepNeedsAdmin?.(step, Object(entry));
    if (reason) return reason;
    const fullName = `${this.#server.id}/${name}`;
    const isShared = this.#runtime.settings.editors.connections.some((pattern) => matchesGlob(pattern, fullName));
    if (isShared || this.isPlainConnection(name)) return undefined;
    return `uses the connection "${name}". To let editors use it, add ${fullName} to "editors.connections" in patchbay.yaml.`;
  }

  #byKind({ kind, settings }: StepSource): string | undefined {
    const { needsAdmin = kind.reach !== 'local' } = kind;
    if (typeof needsAdmin === 'function') return needsAdmin(settings, this.#editors);
    return needsAdmin ? `has a "${kind.name}" step, which can reach whatever Patchbay can.` : undefined;
  }

  /** A step that calls a tool asks no rights, so an editor's may lead only where its callers could go anyway. */
  #byCall(tool: string): string | undefined {
    const [id, name] = splitReference(tool);
    const other = this.#servers.get(id);
    if (other && (this.#isWhollyOpen(other) || this.#namesOnlyOpenTools(other, name))) return undefined;
    return `calls ${tool}, which is not open to every caller of this server.`;
  }

  /** Every tool that the name could come to mean counts, since the one that it means today may be removed. */
  #namesOnlyOpenTools(other: LiveServer, name: string): boolean {
    const { index, sources } = this.#composition.of(other);
    const isUnknown = ({ settings, providers }: LiveServer): boolean =>
      !!settings.disabled || providers.some(({ health, tools }) => health && tools.length === 0);
    const meant = index.all.filter(({ key, listing }) => [key, listing.name, listing.title].includes(name));
    return ![...sources].some(isUnknown) && meant.length > 0 && meant.every((entry) => this.#isOpen(entry));
  }

  #isOpen(entry: PublishedTool): boolean {
    if (entry.hidden) return false;
    if (entry.server !== this.#server) return entry.usableBy(this.#audience);
    return !rulesOf(entry.server, entry.tool).some(({ allow }) => allow);
  }

  #isWhollyOpen(other: LiveServer): boolean {
    return [...this.#composition.of(other).sources].every(
      (source) =>
        !source.settings.disabled && mayReach(this.#audience, source) && !source.everyRule().some(({ allow }) => allow),
    );
  }

  #isListedHost(address: unknown): boolean {
    const host = typeof address === 'string' && URL.parse(address)?.host;
    return !!host && this.#runtime.settings.editors.hosts.some((pattern) => matchesGlob(pattern.toLowerCase(), host));
  }
}
