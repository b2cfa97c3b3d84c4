import { isDeepStrictEqual } from 'node:util';
import { OWN_CREDENTIALS_CHANGED } from '../../access/personal-credentials.ts';
import type { Caller } from '../../base/caller.ts';
import { Cancellation } from '../../base/cancellation.ts';
import { messageOf, PatchbayError } from '../../base/errors.ts';
import { listCredentials } from '../../store/personal-credentials.ts';
import type { OwnCredential, PersonalTarget } from '../../workflow/connections/personal.ts';
import type { ServerDefinition } from '../../workflow/definition/load-server.ts';
import { personalOptions, type ServiceSettings } from '../../workflow/definition/service-schema.ts';
import type { OperationContext, Tool } from '../../workflow/tools/operation.ts';
import type { Health, Provider, ProviderEvents } from '../../workflow/tools/provider.ts';
import { type HostedService, RESTART_TOPIC, readyWithin } from '../hosted-service.ts';
import { type GrantStore, serviceGrants } from '../oauth/grant-store.ts';
import { ServiceHealth } from '../service-health.ts';
import { CallerPool, type Lease } from './caller-pool.ts';
import { CallerService, type PersonalHost } from './caller-service.ts';
import { type Learned, type Listings, listingsOf, withAudiences, withListsOf } from './learned-lists.ts';
import type { Slot } from './personal-credentials.ts';
import { connectTool, type OwnInstance, personalPrompt, personalResources, personalTool } from './personal-offer.ts';
import { serviceTarget } from './service-target.ts';

const LISTS_LEARNED = 'personal-lists-learned';
const MOST = { processes: 20, sessions: 500 };
const IDLE_MS = 5 * 60_000;
const LISTING_MS = 10_000;

interface Running {
  settings: ServiceSettings;
  target: PersonalTarget;
  pool: CallerPool<CallerService>;
  learned: GrantStore<Learned>;
}

/** A hosted service of which each active caller has an instance, and lists, of their own. */
export class PersonalService implements Provider, OwnInstance {
  tools: Provider['tools'] = [];
  prompts: Provider['prompts'] = [];
  resources: Provider['resources'] = [];
  instructions: string | undefined;
  readonly state: ServiceHealth;
  /** There is no connection that everyone shares. */
  readonly connection = undefined;
  readonly #definition: ServerDefinition;
  readonly #events: ProviderEvents;
  readonly #host: PersonalHost;
  readonly #closers: (() => void)[] = [];
  readonly #closing = new Cancellation();
  #running: Running | undefined;
  /** What it lists to someone without a credential. */
  #open: Listings = {};
  #learned: Learned = {};
  /** Changes to callers' lists that are not stored yet. */
  readonly #unstored = new Set<(known: Learned) => Learned>();
  #shown = '';
  #firstTry: Promise<void> | undefined;
  #startedAt = 0;

  constructor(definition: ServerDefinition, events: ProviderEvents, host: PersonalHost) {
    this.state = new ServiceHealth(definition.id, host);
    this.#definition = definition;
    this.#events = events;
    this.#host = host;
  }

  health(): Health {
    return this.state.current;
  }

  ready(withinMs?: number): Promise<void> | undefined {
    if (!this.#startedAt && !this.#closing.reason) this.#start();
    return readyWithin(this.#firstTry, this.#startedAt, withinMs);
  }

  /** Nothing may be listed to a caller until they have connected, and one who knows a tool's name should be told to. */
  unlistedTool(name: string): Tool | undefined {
    if (!this.#running || !/^[\w.-]{1,128}$/.test(name)) return undefined;
    return this.#open.tools?.length ? undefined : personalTool(name, { name, inputSchema: { type: 'object' } }, this);
  }

  async during<Result>(run: OperationContext, work: (own: Provider) => Promise<Result>): Promise<Result> {
    const { target } = this.#running as Running;
    const slot = { caller: run.caller, server: this.#definition.id, target };
    let credential = await run.credentials.get(target, run);
    for (let isLastTry = false; ; isLastTry = true) {
      const lease = await this.#lease(slot, credential, run.cancellation);
      const { member } = lease;
      try {
        await this.#started(lease, run.cancellation);
        return await work(member.service);
      } catch (error) {
        // Only this error says that it was this very request that the service turned away.
        if (!member.refused || Object(error).code !== 'unauthorized') throw error;
      } finally {
        if (member.refused) lease.retire();
        lease.release();
        // The token may have been refreshed on the way.
        credential = this.#host.personal.peek(slot) ?? credential;
        run.credentials.adopt([credential.mask]);
      }
      if (isLastTry) throw run.credentials.refusal(target, run);
      credential = await run.credentials.replace(target, credential, run);
    }
  }

  async listing<Item>(caller: Caller | undefined, list: (own: Provider) => Promise<Item[]> | undefined) {
    const slot = caller && this.#running && { caller, server: this.#definition.id, target: this.#running.target };
    const patience = new Cancellation();
    const timer = setTimeout(() => patience.cancel(new PatchbayError('timeout', 'The list came late.')), LISTING_MS);
    let lease: Lease<CallerService> | undefined;
    try {
      const credential = slot && (await patience.race(this.#host.personal.load(slot)));
      if (!slot || !credential) return [];
      lease = await this.#lease(slot, credential, patience);
      await this.#started(lease, patience);
      return (await list(lease.member.service)) ?? [];
    } catch {
      // A list that cannot be had is empty, as for any service that is down. A call says why.
      return [];
    } finally {
      clearTimeout(timer);
      lease?.release();
    }
  }

  async callerConnected(caller: Caller): Promise<void> {
    await this.ready();
    if (this.#running?.settings.url || !this.#open.tools?.length) await this.listing(caller, () => undefined);
  }

  async close(): Promise<void> {
    this.#closing.cancel(new PatchbayError('cancelled', 'The service was stopped.'));
    for (const close of this.#closers) close();
    await this.#running?.pool.close();
  }

  #start(): void {
    const { id, service } = this.#definition;
    const { bus } = this.#host.store;
    this.#startedAt = Date.now();
    let settings: ServiceSettings | undefined;
    try {
      settings = service?.resolve();
    } catch (error) {
      this.state.failed('down', messageOf(error));
    }
    if (!settings) return;
    const { max = settings.url ? MOST.sessions : MOST.processes, idle = IDLE_MS } = personalOptions(settings);
    const [target, pool] = [serviceTarget(settings), new CallerPool<CallerService>({ max, idle })];
    const learned = serviceGrants<Learned>(id, `callers' lists ${settings.url ?? target.audience}`, this.#host);
    const running = { settings, target, pool, learned };
    const readLists = () => this.#readLists(running).catch((error) => this.#failed(error));
    this.#running = running;
    this.#firstTry = readLists().then(() => {
      this.#firstTry = undefined;
    });
    this.#closers.push(
      bus.subscribe<string>(OWN_CREDENTIALS_CHANGED, (callerId) => {
        void this.#retireOutdated(pool, callerId);
        this.#forgetIfDisconnected(running, callerId).catch(() => {});
      }),
      bus.subscribe<string>(LISTS_LEARNED, (server) => {
        if (server === id) this.#showLearned(running).catch(() => {});
      }),
      bus.subscribe<string>(RESTART_TOPIC, (server) => {
        if (server !== id) return;
        pool.retire(() => true);
        this.#learned = {};
        const forget = async (stored: Learned) => Object.assign(stored, { callers: [], tools: [], prompts: [] });
        learned.change(forget).then(readLists, (error) => this.#failed(error));
      }),
    );
  }

  /** Asks the service with no credential, which is the only answer that is surely nobody's own. */
  async #readLists(running: Running): Promise<void> {
    const began = performance.now();
    const open = () => new CallerService(this.#definition, running.settings, this.#host, () => {});
    const lease = await running.pool.lease('', open, this.#closing);
    const { member } = lease;
    lease.retire();
    const failure = await this.#started(lease, this.#closing).catch(messageOf);
    const listings = listingsOf(member.service);
    lease.release();
    this.#closing.throwIfCancelled();
    this.#open = listings;
    await this.#showLearned(running);
    if (failure && !member.refused) this.state.failed('degraded', `Without a caller's credential: ${failure}`);
    else this.state.answered(performance.now() - began);
  }

  async #retireOutdated(pool: Running['pool'], callerId: string): Promise<void> {
    for (const member of pool.members) {
      if (member.own?.slot.caller.id !== callerId) continue;
      const now = await this.#host.personal.load(member.own.slot).catch(() => undefined);
      if (now?.connectedAt !== member.own.credential.connectedAt) pool.retire((one) => one === member);
    }
  }

  #failed(error: unknown): void {
    if (!this.#closing.reason) this.state.failed('down', messageOf(error));
  }

  #lease(slot: Slot, credential: OwnCredential, cancellation: Cancellation): Promise<Lease<CallerService>> {
    const running = this.#running as Running;
    const learn = (own: HostedService) => void this.#learn(running, slot.caller.id, own).catch(() => {});
    const open = (): CallerService => {
      this.#closing.throwIfCancelled();
      return new CallerService(this.#definition, running.settings, this.#host, learn, { slot, credential });
    };
    return running.pool.lease(`${credential.connectedAt} ${slot.caller.id}`, open, cancellation);
  }

  /** An instance that does not start is given up at once, so that the next call tries afresh. */
  async #started({ member, retire }: Lease<CallerService>, cancellation: Cancellation): Promise<void> {
    const { service } = member;
    const starting = service.ready(this.#running?.settings.startTimeout);
    if (starting) await cancellation.race(starting);
    if (service.hasStarted) return;
    retire();
    if (member.refused) throw new PatchbayError('unauthorized', 'It needs a sign-in.');
    throw new PatchbayError('service_unavailable', `The service did not start. ${service.health().lastError ?? ''}`);
  }

  async #learn(running: Running, callerId: string, own: HostedService): Promise<void> {
    if (this.state.current.status !== 'healthy') this.state.answered(0);
    const listings = listingsOf(own);
    await this.#setLists(running, callerId, isDeepStrictEqual(listings, this.#open) ? undefined : listings);
  }

  async #forgetIfDisconnected(running: Running, callerId: string): Promise<void> {
    if (!this.#learned.callers?.includes(callerId)) return;
    const filter = { caller_id: callerId, server: this.#definition.id };
    const rows = await listCredentials(this.#host.store.db, { ...filter, connection: running.target.name });
    if (!rows.some((row) => row.connected_at)) await this.#setLists(running, callerId, undefined);
  }

  async #setLists({ learned }: Running, callerId: string, listings: Listings | undefined): Promise<void> {
    const change = (known: Learned): Learned => withListsOf(known, callerId, listings);
    if (!listings && !this.#learned.callers?.includes(callerId)) return;
    this.#learned = change(this.#learned);
    if (!this.#show()) return;
    this.#unstored.add(change);
    await learned
      .change(async (stored) => Object.assign(stored, change(stored)))
      .finally(() => this.#unstored.delete(change));
    await this.#host.store.bus.publish(LISTS_LEARNED, this.#definition.id);
  }

  async #showLearned({ learned }: Running): Promise<void> {
    const stored = await learned.read();
    this.#learned = [...this.#unstored].reduce((known, change) => change(known), stored);
    this.#show();
  }

  /** False if nothing has changed. */
  #show(): boolean {
    const lists = this.#host.secrets.maskFor([]).value({ open: this.#open, learned: this.#learned });
    if (JSON.stringify(lists) === this.#shown) return false;
    this.#shown = JSON.stringify(lists);
    const { open, learned } = lists;
    const callers = new Set(learned.callers);
    const hasOwnLists = ({ id }: Caller): boolean => callers.has(id);
    const tools = withAudiences(open.tools, learned.tools, hasOwnLists).map(({ key, listing, shownTo }) => ({
      ...personalTool(key, listing, this),
      shownTo,
    }));
    if (!open.tools?.length && !open.prompts?.length && !open.hasResources)
      tools.push({ ...connectTool(this), shownTo: (caller) => !hasOwnLists(caller) });
    this.tools = tools;
    this.prompts = withAudiences(open.prompts, learned.prompts, hasOwnLists).map(({ key, listing, shownTo }) => ({
      ...personalPrompt(key, listing, this),
      shownTo,
    }));
    this.resources = open.hasResources || learned.hasResources ? [personalResources(this)] : [];
    this.instructions = open.instructions;
    if (!this.#closing.reason) this.#events.listsChanged();
    return true;
  }
}
