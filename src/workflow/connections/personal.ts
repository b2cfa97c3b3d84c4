import type { Mask } from '../../base/secrets.ts';
import type { ServiceSettings } from '../definition/service-schema.ts';
import type { RunHost } from '../engine/run-host.ts';
import type { StepContext } from '../engine/step-context.ts';

/** A client that is registered with a provider, for the authorization code flow. */
export interface OAuthApp {
  authorizationUrl: string;
  tokenUrl: string;
  clientId: string;
  clientSecret?: string;
  scopes?: string[];
  params?: Record<string, string>;
  credentialsIn?: 'header' | 'body';
  /** Reaches the provider as the connection would, with its certificates. */
  fetch(url: string | URL, init?: RequestInit): Promise<Response>;
}

/** A connection or a service that each caller uses with their own credential. */
export interface PersonalTarget {
  /** The connection's name, or `service`. */
  readonly name: string;
  /** Where a token goes, as people are shown it. */
  readonly origin: string;
  /** A digest of everything that decides where a token goes. A credential is good for one audience only. */
  readonly audience: string;
  /** How a person signs in. Without either, they paste a token. */
  readonly app?: OAuthApp;
  readonly remote?: ServiceSettings;
}

export interface OwnCredential {
  readonly token: string;
  /** Stays the same when the token is refreshed. */
  readonly connectedAt: number;
  readonly renewAt: number;
  /** Hides the token. It is kept apart from the workspace's secrets, each of which costs every call. */
  readonly mask: Mask;
  /** Set while it is marked as refused. It is to be called when the upstream has accepted it after all. */
  accepted?(): Promise<void>;
}

/** The caller's own credentials, for one call and all that it calls. What lacks one throws `not_connected`. */
export interface CallerCredentials {
  /** Those that the call has used, or whose cached outputs it has. */
  readonly used: readonly Mask[];
  /** Counts every use, so that a cache can tell whether a step made one. */
  readonly uses: number;
  /** Changes when the caller connects or disconnects anything. */
  readonly version: string;
  adopt(masks: readonly Mask[]): void;
  /** It may send the caller's person to connect, and wait for them. Outside a step, `from` is the run. */
  get(target: PersonalTarget, from: StepContext | RunHost): OwnCredential | Promise<OwnCredential>;
  /** Another credential in place of one that the upstream has refused. */
  replace(target: PersonalTarget, refused: OwnCredential, from: StepContext | RunHost): Promise<OwnCredential>;
  /** The error for a credential that the upstream has refused. */
  refusal(target: PersonalTarget, run: RunHost): Error;
}
