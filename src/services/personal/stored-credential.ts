import { Audit } from '../../access/audit.ts';
import type { Identity } from '../../access/identity.ts';
import { OWN_CREDENTIALS_CHANGED } from '../../access/personal-credentials.ts';
import { PatchbayError } from '../../base/errors.ts';
import { Sealer } from '../../base/sealer.ts';
import { Mask } from '../../base/secrets.ts';
import { GrantRow } from '../../store/grants.ts';
import { credentialPurpose } from '../../store/sealed-columns.ts';
import type { OwnCredential } from '../../workflow/connections/personal.ts';
import { type Grant, GrantStore } from '../oauth/grant-store.ts';
import { beginSignIn, finishSignIn, type OAuthFlow, type SignInAnswer } from '../oauth/sign-in.ts';
import type { CredentialsHost, Slot } from './personal-credentials.ts';

const RENEW_EARLY_MS = 30_000;

interface OwnGrant extends Grant {
  connectedAt?: number;
  /** When a token that can be refreshed should be. */
  renewAt?: number;
  refusedAt?: number;
}

/** One caller's credential for one connection, in the store. Each change takes its turn with every other process's. */
export class StoredCredential {
  readonly #slot: Slot;
  readonly #host: CredentialsHost;
  readonly #grants: GrantStore<OwnGrant>;

  constructor(slot: Slot, host: CredentialsHost) {
    const { caller, server, target } = slot;
    const { name: connection, audience } = target;
    // The key is made from the id, so a value that is copied to another's row does not open.
    const id = JSON.stringify([caller.id, server, connection, audience]);
    const owner = { caller_id: caller.id, caller: caller.email ?? caller.name ?? caller.id };
    const row = new GrantRow(host.store.backend, 'personal_credentials', id, {
      ...owner,
      server,
      connection,
      audience,
    });
    this.#slot = slot;
    this.#host = host;
    this.#grants = new GrantStore<OwnGrant>(row, new Sealer(host.keyring, credentialPurpose(id)), (grant) => ({
      connected_at: (grant.tokens && grant.connectedAt) ?? null,
      refused_at: grant.refusedAt ?? null,
    }));
  }

  /** Refreshes a token that is due, or that is `refused`. Whoever has their turn later finds the new one stored. */
  async current(refused?: string): Promise<OwnCredential | undefined> {
    const isDue = ({ tokens, renewAt = 0 }: OwnGrant): boolean =>
      !!tokens?.refresh_token && (tokens.access_token === refused || (renewAt > 0 && renewAt <= Date.now()));
    const stored = await this.#grants.read();
    if (!isDue(stored)) {
      const isNews = refused !== undefined && stored.tokens?.access_token === refused && !stored.refusedAt;
      if (isNews) await this.#noteAnswer(refused, Date.now());
      return this.#usable(stored);
    }
    const flow = await this.#flow();
    let ended = false;
    const credential = await this.#grants.change(async (grant) => {
      if (!isDue(grant) || grant.tokens?.access_token !== stored.tokens?.access_token) return credentialIn(grant);
      await flow.refresh(grant);
      noteLife(grant);
      ended = !grant.tokens;
      return credentialIn(grant);
    });
    if (ended) await this.#announce('ended', { caller: this.#slot.caller, role: undefined });
    return credential;
  }

  async paste(token: string, by: Identity): Promise<void> {
    await this.#grants.change(async (grant) => {
      grant.tokens = { access_token: token, token_type: 'Bearer' };
      noteConnected(grant);
    });
    await this.#announce('connected', by, 'token');
  }

  async beginSignIn(redirectUrl: string): Promise<{ url: string; state: string }> {
    return beginSignIn(this.#grants, await this.#flow(), redirectUrl);
  }

  async finishSignIn(answer: SignInAnswer, by: Identity): Promise<void> {
    await finishSignIn(this.#grants, await this.#flow(), answer, 'Connect again.', noteConnected);
    await this.#announce('connected', by, 'oauth');
  }

  /** For what a service says that the next sign-in needs. */
  note(change: (grant: Grant) => void): Promise<void> {
    return this.#grants.change(async (grant) => change(grant));
  }

  /** A refused token is kept, since some APIs answer 401 for a single route. An accepted request clears the mark. */
  #usable(grant: OwnGrant): OwnCredential | undefined {
    const credential = credentialIn(grant);
    if (!credential || !grant.refusedAt) return credential;
    return { ...credential, accepted: () => this.#noteAnswer(credential.token, undefined) };
  }

  async #noteAnswer(token: string, refusedAt: number | undefined): Promise<void> {
    await this.#grants.change(async (grant) => {
      if (grant.tokens?.access_token === token) grant.refusedAt = refusedAt;
    });
    await this.#host.store.bus.publish(OWN_CREDENTIALS_CHANGED, this.#slot.caller.id);
  }

  async #flow(): Promise<OAuthFlow> {
    const { app, remote, name } = this.#slot.target;
    if (app) return (await import('../oauth/app-flow.ts')).appFlow(app);
    if (remote) return (await import('./remote-sign-in.ts')).remoteFlow(remote, this.#host.limits);
    throw new PatchbayError('invalid_request', `"${name}" has no sign-in. Give it a token.`);
  }

  async #announce(what: 'connected' | 'ended', by: Identity, method?: string): Promise<void> {
    const { caller, server, target } = this.#slot;
    const { store } = this.#host;
    await store.bus.publish(OWN_CREDENTIALS_CHANGED, caller.id);
    const details = { caller: caller.email ?? caller.name ?? caller.id, origin: target.origin, method };
    await new Audit(store).record(by, `credential.${what}`, `${server}/${target.name}`, details);
  }
}

function noteConnected(grant: OwnGrant): void {
  grant.connectedAt = Math.max(Date.now(), (grant.connectedAt ?? 0) + 1);
  noteLife(grant);
}

function noteLife(grant: OwnGrant): void {
  grant.refusedAt = undefined;
  const lifeMs = grant.tokens?.refresh_token ? (grant.tokens.expires_in ?? 0) * 1000 : 0;
  grant.renewAt = lifeMs > 0 ? Date.now() + lifeMs - Math.min(RENEW_EARLY_MS, lifeMs / 10) : undefined;
}

function credentialIn({ tokens, connectedAt = 0, renewAt }: OwnGrant): OwnCredential | undefined {
  if (!tokens?.access_token) return undefined;
  const token = tokens.access_token;
  return { token, connectedAt, renewAt: renewAt ?? Number.POSITIVE_INFINITY, mask: new Mask([[token, '[secret]']]) };
}
