import { Secrets } from '../../base/secrets.ts';
import type { OwnCredential } from '../../workflow/connections/personal.ts';
import type { ServerDefinition } from '../../workflow/definition/load-server.ts';
import { personalOptions, type ServiceSettings } from '../../workflow/definition/service-schema.ts';
import { HostedService } from '../hosted-service.ts';
import type { ServiceHost } from '../service-host.ts';
import type { PersonalCredentials, Slot } from './personal-credentials.ts';

/** In place of a token, for the process that only lists its tools. Many refuse to start with none. */
const NO_TOKEN = 'not-connected';

export interface PersonalHost extends ServiceHost {
  readonly personal: PersonalCredentials;
}

interface Own {
  slot: Slot;
  credential: OwnCredential;
}

/** A hosted service that serves one caller alone: their own process, or their own session with a remote server. */
export class CallerService {
  readonly service: HostedService;
  readonly own: Own | undefined;
  /** The remote server has refused its credential. */
  refused = false;

  /** Without `own` it has no credential, and serves only to read the lists. */
  constructor(
    definition: ServerDefinition,
    settings: ServiceSettings,
    host: PersonalHost,
    listsChanged: (service: HostedService) => void,
    own?: Own,
  ) {
    const { workspace, store, keyring, limits, log, personal: credentials } = host;
    const variable = personalOptions(settings).env;
    const token = own?.credential.token;
    const env = variable ? { ...settings.env, [variable]: token ?? NO_TOKEN } : settings.env;
    // Its token is no secret of the workspace's, and what it prints is not for the workspace's log.
    const secrets = new Secrets();
    if (token) secrets.add(token);
    const ownHost: ServiceHost = {
      ...{ workspace, store, keyring, limits, secrets },
      log: { ...log, info() {}, warn() {} },
      ownFetch: async () =>
        (await import('./remote-sign-in.ts')).personalFetch(settings, limits, {
          credentials,
          slot: own?.slot,
          sending: (sent) => secrets.addPassing(sent, this),
          refused: () => {
            this.refused = true;
          },
        }),
    };
    const service = { uses: [], maskVariables() {}, resolve: () => ({ ...settings, env }) };
    const events = { listsChanged: () => listsChanged(this.service), resourceUpdated() {} };
    this.own = own;
    this.service = new HostedService({ ...definition, service }, events, ownHost);
  }

  close(): Promise<void> {
    return this.service.close();
  }
}
