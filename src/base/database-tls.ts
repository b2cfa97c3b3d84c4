import { existsSync, readFileSync } from 'node:fs';
import type { ConnectionOptions } from 'node:tls';
import { messageOf } from './errors.ts';

/** PostgreSQL's names. `allow` and `prefer` take TLS or plain text; `require` encrypts but trusts any certificate. */
export type TlsMode = 'disable' | 'allow' | 'prefer' | 'require' | 'verify-ca' | 'verify-full';

/** A failure to connect that waiting cannot cure. Its message names the setting to change. */
export class TlsSettingError extends Error {}

const MODES: Record<string, TlsMode> = {
  disable: 'disable',
  disabled: 'disable',
  allow: 'allow',
  prefer: 'prefer',
  preferred: 'prefer',
  require: 'require',
  required: 'require',
  noverify: 'require',
  verifyca: 'verify-ca',
  verifyfull: 'verify-full',
  verifyidentity: 'verify-full',
};

const SYSTEM_BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt', '/etc/ssl/cert.pem'];

/** Tools spell one setting as `ssl-mode`, `ssl_mode` and `sslMode`. */
const plain = (name: string): string => name.toLowerCase().replace(/[-_]/g, '');

/**
 * Takes the `known` settings out of a URL's query, since the drivers ignore or misread them. Any other that speaks of
 * TLS is refused, so that a request for encryption is never passed over.
 */
export function takeTlsSettings<Name extends string>(
  url: string,
  known: readonly Name[],
): { rest: string; settings: Partial<Record<Name, string>> } {
  const [address = '', query = ''] = url.split(/\?(.*)/s);
  const settings: Partial<Record<Name, string>> = {};
  const kept = query.split('&').filter((pair) => {
    const [given = '', value = ''] = [...new URLSearchParams(pair)][0] ?? [];
    const name = known.find((one) => plain(one) === plain(given));
    if (name) settings[name] = value;
    else if (/ssl|tls/i.test(given)) {
      throw new TlsSettingError(`"${given}" in the URL is not a known setting. Use ${known.slice(0, 4).join(', ')}`);
    }
    return pair && !name;
  });
  return { rest: kept.length > 0 ? `${address}?${kept.join('&')}` : address, settings };
}

export function readMode(setting: string, value: string, choices: string): TlsMode {
  if (Object.hasOwn(MODES, plain(value))) return MODES[plain(value)] as TlsMode;
  throw new TlsSettingError(`${setting}=${value} is not a mode. Write ${choices}`);
}

export function readPem(setting: string, path: string | undefined): string | undefined {
  try {
    return path ? readFileSync(path, 'utf8') : undefined;
  } catch (error) {
    throw new TlsSettingError(`the file that ${setting} names cannot be read (${messageOf(error)})`);
  }
}

/** The authorities that the operating system trusts. `undefined` leaves it to Node.js's own list. */
export function systemAuthorities(): string[] | undefined {
  const { SSL_CERT_FILE, NODE_EXTRA_CA_CERTS } = process.env;
  const exists = (path: string | undefined): path is string => !!path && existsSync(path);
  const bundle = [SSL_CERT_FILE, ...SYSTEM_BUNDLES].find(exists);
  return bundle ? [bundle, NODE_EXTRA_CA_CERTS].filter(exists).map((path) => readFileSync(path, 'utf8')) : undefined;
}

/** The ways to connect, in the order to try them. `false` is plain text. */
export function tlsAttempts(mode: TlsMode, files: ConnectionOptions): (ConnectionOptions | false)[] {
  const tls: ConnectionOptions = { ...files, rejectUnauthorized: mode.startsWith('verify') };
  if (mode !== 'verify-full') tls.checkServerIdentity = () => undefined;
  if (mode === 'disable') return [false];
  if (mode === 'allow') return [false, tls];
  return mode === 'prefer' ? [tls, false] : [tls];
}
