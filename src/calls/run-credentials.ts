import { randomUUID } from 'node:crypto';
import type { Caller } from '../base/caller.ts';
import { messageOf, PatchbayError } from '../base/errors.ts';
import type { Mask } from '../base/secrets.ts';
import type { PersonalCredentials, Slot } from '../services/personal/personal-credentials.ts';
import type { CallerCredentials, OwnCredential, PersonalTarget } from '../workflow/connections/personal.ts';
import type { Answer } from '../workflow/engine/client-requests.ts';
import type { RunHost } from '../workflow/engine/run-host.ts';
import type { StepContext } from '../workflow/engine/step-context.ts';
import { singleStep } from '../workflow/tools/single-step.ts';
import type { Run } from './run.ts';

/** How long a person who has agreed to open the link has to connect. */
const CONNECT_MS = 5 * 60_000;
const POLL_MS = 250;
/** Callers who can prove in a browser, or on the command line, who they are. */
const PEOPLE = /^(key:|user:|token:|local$|local:)/;

/** The caller's own credentials as one call uses them. It belongs to the root run. */
export class RunCredentials implements CallerCredentials {
  readonly used: Mask[] = [];
  uses = 0;
  readonly #root: Run;
  readonly #all: PersonalCredentials;
  /** The person is asked once for each connection, however many steps wait for it. */
  #asked: Map<PersonalTarget, Promise<OwnCredential | undefined>> | undefined;

  constructor(root: Run, all: PersonalCredentials) {
    this.#root = root;
    this.#all = all;
  }

  get version(): string {
    const { caller, actor } = this.#root.call.identity;
    return `${actor?.id} ${this.#all.versionOf(caller.id)}`;
  }

  adopt(masks: readonly Mask[]): void {
    this.uses++;
    for (const mask of masks) if (!this.used.includes(mask)) this.used.push(mask);
  }

  /** The mask with the tokens that this call has used added. */
  addedTo(mask: Mask): Mask {
    return this.used.reduce((all, own) => own.addedTo(all), mask);
  }

  get(target: PersonalTarget, from: StepContext | RunHost): OwnCredential | Promise<OwnCredential> {
    const slot = this.#slotOf(target, from);
    const known = this.#all.peek(slot);
    return known ? this.#using(known) : this.#obtain(slot, from);
  }

  async replace(target: PersonalTarget, refused: OwnCredential, from: StepContext | RunHost): Promise<OwnCredential> {
    return this.#obtain(this.#slotOf(target, from), from, refused);
  }

  refusal(target: PersonalTarget, run: RunHost): PatchbayError {
    return this.#notConnected(this.#slotOf(target, run), true);
  }

  #slotOf(target: PersonalTarget, from: StepContext | RunHost): Slot {
    const { caller, actor = caller } = this.#root.call.identity;
    const assumed = actor.id !== caller.id;
    const server = runOf(from).serverId;
    this.uses++;
    if (!assumed && PEOPLE.test(caller.id)) return { caller, server, target };
    const cause = `${server}/${target.name} uses each caller's own account`;
    throw new PatchbayError('not_connected', `${cause}, ${whyNot(caller, assumed)}.`);
  }

  #using(credential: OwnCredential): OwnCredential {
    if (!this.used.includes(credential.mask)) this.used.push(credential.mask);
    return credential;
  }

  async #obtain(slot: Slot, from: StepContext | RunHost, refused?: OwnCredential): Promise<OwnCredential> {
    const { cancellation } = 'step' in from ? from : runOf(from);
    // Each step that fails writes its name on its error, so the steps that wait together cannot share one.
    const loading = this.#all.load(slot, refused).catch((thrown) => {
      // Whatever its code was, the step's own request has not been sent.
      throw new PatchbayError('upstream_error', messageOf(thrown));
    });
    const stored = await cancellation.race(loading);
    if (stored && (stored.token !== refused?.token || stored.connectedAt !== refused.connectedAt))
      return this.#using(stored);
    this.#asked ??= new Map();
    const asking = this.#asked.get(slot.target) ?? this.#ask(slot, from, stored);
    this.#asked.set(slot.target, asking);
    const given = await cancellation.race(asking);
    if (given && given !== refused) return this.#using(given);
    throw this.#notConnected(slot, !!refused);
  }

  /** Gives the new credential, or nothing if the client cannot open a link or its person did not connect. */
  async #ask(slot: Slot, from: StepContext | RunHost, old?: OwnCredential): Promise<OwnCredential | undefined> {
    const run = runOf(from);
    const message = `Connect your own account at ${slot.target.origin}, for ${run.server?.name ?? slot.server}.`;
    const params = { mode: 'url', message, url: this.#all.linkFor(slot), elicitationId: randomUUID() };
    const request = { method: 'elicitation/create', params };
    if (!this.#root.call.detachable || !run.canAsk(request)) return undefined;
    const askIn = async (context: StepContext): Promise<void> => {
      const answer = await run.ask(request, context).catch(() => context.cancellation.throwIfCancelled());
      if ((answer as Answer | undefined)?.action === 'accept') await this.#waitForChange(slot, context, old);
    };
    if (!('step' in from)) {
      const path = `connect.${slot.target.name}`;
      await singleStep('connect', 'none', (_input, context) => askIn(context), { retry: undefined, path })(null, run);
    } else if (!(run.journal && from.wrote)) {
      // A run that is put aside in the middle of a write could not tell later that the write was refused.
      await askIn(from);
    }
    const credential = await this.#all.load(slot);
    return credential?.connectedAt === old?.connectedAt ? undefined : credential;
  }

  /** A yes says only that the person has agreed to open the link. */
  async #waitForChange(slot: Slot, context: StepContext, old: OwnCredential | undefined): Promise<void> {
    const stopWaiting = runOf(context).waits.start();
    try {
      for (let seen = 0, deadline = Date.now() + CONNECT_MS; Date.now() < deadline; ) {
        const version = this.#all.versionOf(slot.caller.id);
        const credential = version === seen ? undefined : await this.#all.load(slot);
        if (credential && credential.connectedAt !== old?.connectedAt) return;
        seen = version;
        await context.cancellation.sleep(POLL_MS);
      }
    } finally {
      stopWaiting();
    }
  }

  #notConnected(slot: Slot, wasRefused: boolean): PatchbayError {
    const { server, target, caller } = slot;
    const url = this.#all.linkFor(slot);
    const cause = wasRefused
      ? `${target.origin} no longer accepts the user's credential.`
      : `The user has not connected their own account at ${target.origin}.`;
    const as = caller.email ? ` --as ${caller.email}` : '';
    const command =
      caller.id.startsWith('local') && !target.app
        ? ` Or they run: patchbay credentials set ${server}/${target.name}${as}`
        : '';
    const remedy = `Give them this link, and call again once they have connected. Never ask them for a token.${command}`;
    return new PatchbayError('not_connected', `${cause} ${remedy}\n${url}`, {
      details: { url, server, connection: target.name },
    });
  }
}

function whyNot({ id }: Caller, assumed: boolean): string {
  if (id.startsWith('trigger:')) return 'and a trigger has none. Give its tool a connection with a shared credential';
  return assumed
    ? 'so it cannot be debugged as someone else. Run it as yourself'
    : 'so it needs a caller who has a key or has signed in';
}

const runOf = (from: StepContext | RunHost): Run => ('step' in from ? from.host : from) as Run;
