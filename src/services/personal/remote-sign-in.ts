import { extractWWWAuthenticateParams, type FetchLike } from '@modelcontextprotocol/client';
import { PatchbayError } from '../../base/errors.ts';
import type { Limits } from '../../base/limits.ts';
import type { ServiceSettings } from '../../workflow/definition/service-schema.ts';
import { noteChallenge, ServiceFlow } from '../oauth/service-flow.ts';
import { AUTH_REQUEST_MS, type OAuthFlow } from '../oauth/sign-in.ts';
import { serviceFetch } from '../remote/service-fetch.ts';
import type { PersonalCredentials, Slot } from './personal-credentials.ts';

const PING = JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'ping' });

/** A caller has sent the service nothing yet, so a request without a token first finds out what it asks for. */
export function remoteFlow(settings: ServiceSettings, limits: Limits): OAuthFlow {
  const send = serviceFetch(limits);
  const flow = new ServiceFlow(settings, send);
  return {
    async authorize(grant, pending, redirectUrl) {
      const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
      const request = { method: 'POST', headers: { ...settings.headers, ...headers }, body: PING };
      const response = await send(settings.url ?? '', {
        ...request,
        signal: AbortSignal.timeout(AUTH_REQUEST_MS),
      }).catch(() => undefined);
      await response?.body?.cancel();
      if (response?.status === 401) noteChallenge(grant, response);
      return flow.authorize(grant, pending, redirectUrl);
    },
    exchange: (...answer) => flow.exchange(...answer),
    refresh: (grant) => flow.refresh(grant),
  };
}

export interface RemoteCaller {
  credentials: PersonalCredentials;
  /** `undefined` for the connection that only reads the lists, with no credential. */
  slot: Slot | undefined;
  /** Is told of each token before it is sent. */
  sending(token: string): void;
  /** The service has refused the credential, and no refresh has helped. */
  refused(): void;
}

/** Sends one caller's requests with their own token, on sockets of their own. */
export function personalFetch(settings: ServiceSettings, limits: Limits, caller: RemoteCaller): FetchLike {
  const { credentials, slot } = caller;
  const send = serviceFetch(limits, { ownSockets: true });
  const refusal = (): PatchbayError => {
    caller.refused();
    return new PatchbayError('unauthorized', 'It needs a sign-in.');
  };
  return async (url, init) => {
    const headers = new Headers([...new Headers(settings.headers), ...new Headers(init?.headers)]);
    const sendWith = (token: string | undefined): Promise<Response> => {
      if (token) caller.sending(token);
      if (token) headers.set('authorization', `Bearer ${token}`);
      return send(url, { ...init, headers });
    };
    const credential = slot && (credentials.peek(slot) ?? (await credentials.load(slot)));
    if (slot && !credential) throw refusal();
    let response = await sendWith(credential?.token);
    if (response.ok) await credential?.accepted?.().catch(() => {});
    if (response.status === 401 && slot) {
      const renewed = await credentials.load(slot, credential);
      if (renewed && renewed.token !== credential?.token) {
        await response.body?.cancel();
        response = await sendWith(renewed.token);
      }
    }
    const lacksScope = response.status === 403 && extractWWWAuthenticateParams(response).error === 'insufficient_scope';
    if (response.status !== 401 && !lacksScope) return response;
    await response.body?.cancel();
    if (lacksScope && slot) await (await credentials.stored(slot)).note((grant) => noteChallenge(grant, response));
    throw refusal();
  };
}
