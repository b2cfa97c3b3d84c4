import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions } from 'node:tls';
import pg from 'pg';
import {
  readMode,
  readPem,
  systemAuthorities,
  type TlsMode,
  TlsSettingError,
  takeTlsSettings,
  tlsAttempts,
} from './database-tls.ts';
import { messageOf } from './errors.ts';

const SETTINGS = [
  'sslmode',
  'sslrootcert',
  'sslcert',
  'sslkey',
  'sslpassword',
  'sslcrl',
  'sslnegotiation',
  'sslsni',
  'sslcompression',
  'ssl_min_protocol_version',
  'ssl_max_protocol_version',
  'channel_binding',
  'ssl',
] as const;
type Settings = Partial<Record<(typeof SETTINGS)[number], string>>;

const NO_TLS = 'The server does not support SSL connections';
const NO_RULE_FOR_THIS_CONNECTION = '28000';
/** The driver's own `ssl` setting, which always checked the certificate. */
const SSL_FLAGS: Record<string, string> = { true: 'verify-full', 1: 'verify-full', false: 'disable', 0: 'disable' };

/**
 * A client that reads the TLS settings of its `connectionString` as psql does. The driver alone checks certificates
 * under `prefer` and `require`, and never falls back. Give it to a pool as `Client`.
 */
export class PostgresClient extends pg.Client {
  readonly #fallback: pg.ClientConfig | undefined;
  readonly #badSetting: unknown;

  constructor(config: pg.ClientConfig = {}) {
    let attempts: pg.ClientConfig[] = [];
    let badSetting: unknown;
    try {
      attempts = attemptsFor(config);
    } catch (error) {
      // A pool makes clients where a throw would end the process, so this waits for `connect`.
      badSetting = error;
    }
    super(attempts[0] ?? {});
    this.#fallback = attempts[1];
    this.#badSetting = badSetting;
  }

  // biome-ignore lint/suspicious/noExplicitAny: the driver's overloads take a callback or give a promise
  override connect(callback?: (...outcome: any[]) => void): any {
    const connected = this.#connect().catch((error: unknown) => Promise.reject(withRemedy(error)));
    if (!callback) return connected;
    connected.then(() => callback(null, this), callback);
  }

  async #connect(): Promise<this> {
    if (this.#badSetting) throw this.#badSetting;
    try {
      await super.connect();
    } catch (first) {
      if (!this.#fallback || !otherWayMayWork(first)) throw first;
      this.#startOver(this.#fallback);
      await super.connect().catch((second: unknown) => {
        const firstSaysMore = first instanceof pg.DatabaseError && otherWayMayWork(second);
        throw firstSaysMore ? first : second;
      });
    }
    return this;
  }

  /** The driver connects each client once, and a pool holds on to this one, so it takes the state of a new client. */
  #startOver(config: pg.ClientConfig): void {
    this.connection.removeAllListeners().on('error', () => {});
    this.connection.stream.destroy();
    const state = Object.entries(new pg.Client(config)).filter(([name]) => !name.startsWith('_events'));
    Object.assign(this, Object.fromEntries(state));
  }
}

function attemptsFor(config: pg.ClientConfig): pg.ClientConfig[] {
  const { rest, settings } = takeTlsSettings(config.connectionString ?? '', SETTINGS);
  const plain = { ...config, connectionString: rest, ssl: false };
  if (new pg.Client(plain).host.startsWith('/')) return [plain];
  const { PGSSLROOTCERT, PGSSLCERT, PGSSLKEY } = process.env;
  const root = settings.sslrootcert || PGSSLROOTCERT || inHome('root.crt');
  const mode = modeOf(settings, root);
  if (mode === 'disable') return [plain];
  const files = {
    ca: root === 'system' ? systemAuthorities() : readPem('sslrootcert', root),
    cert: readPem('sslcert', settings.sslcert || PGSSLCERT || inHome('postgresql.crt')),
    key: readPem('sslkey', settings.sslkey || PGSSLKEY || inHome('postgresql.key')),
    crl: readPem('sslcrl', settings.sslcrl),
    passphrase: settings.sslpassword,
    minVersion: settings.ssl_min_protocol_version,
    maxVersion: settings.ssl_max_protocol_version,
  };
  const given = Object.fromEntries(Object.entries(files).filter(([, value]) => value)) as ConnectionOptions;
  const secure = {
    sslnegotiation: settings.sslnegotiation,
    enableChannelBinding: settings.channel_binding === 'require',
  };
  return tlsAttempts(mode, given).map((ssl) => (ssl ? ({ ...plain, ...secure, ssl } as pg.ClientConfig) : plain));
}

function modeOf({ sslmode, ssl, sslrootcert, channel_binding }: Settings, root: string | undefined): TlsMode {
  const implied =
    root === 'system' || sslrootcert ? 'verify-full' : channel_binding === 'require' ? 'require' : 'prefer';
  const written = sslmode || (ssl && (SSL_FLAGS[ssl] ?? ssl)) || process.env.PGSSLMODE || implied;
  const mode = readMode('sslmode', written, 'disable, allow, prefer, require, verify-ca or verify-full');
  if (root === 'system' && mode !== 'verify-full') {
    throw new TlsSettingError(`sslmode=${written} is too weak for sslrootcert=system. Write sslmode=verify-full`);
  }
  if (mode === 'require' && root) return 'verify-ca';
  // Anyone can get a certificate from a public authority, so there the name must match too.
  return mode === 'verify-ca' && !root ? 'verify-full' : mode;
}

function inHome(name: string): string | undefined {
  const path = join(homedir(), '.postgresql', name);
  return existsSync(path) ? path : undefined;
}

function otherWayMayWork(error: unknown): boolean {
  const { code = '' } = error as NodeJS.ErrnoException;
  return messageOf(error) === NO_TLS || code === NO_RULE_FOR_THIS_CONNECTION || code.startsWith('ERR_SSL_');
}

function withRemedy(error: unknown): unknown {
  const { code = '' } = error as NodeJS.ErrnoException;
  const fail = (text: string) => new TlsSettingError(text, { cause: error });
  if (messageOf(error) === NO_TLS) {
    return fail('the server does not offer TLS, which sslmode asks for. Turn TLS on there, or write sslmode=prefer');
  }
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') {
    const remedy = 'Connect by that name, or write sslmode=verify-ca with sslrootcert';
    return fail(`the server's certificate is for another name (${messageOf(error).trim()}). ${remedy}`);
  }
  if (!/CERT|UNABLE_TO_VERIFY/.test(code)) return error;
  const remedy =
    "Give its authority's file as sslrootcert, or write sslmode=require alone to encrypt without the check";
  return fail(`the server's certificate is not trusted (${messageOf(error)}). ${remedy}`);
}
