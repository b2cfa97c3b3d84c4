import { once } from 'node:events';
import type { Socket } from 'node:net';
import mysql from 'mysql2';
import {
  readMode,
  readPem,
  systemAuthorities,
  TlsSettingError,
  takeTlsSettings,
  tlsAttempts,
} from '../../../base/database-tls.ts';
import { messageOf } from '../../../base/errors.ts';

const SETTINGS = [
  'ssl-mode',
  'ssl-ca',
  'ssl-cert',
  'ssl-key',
  'get-server-public-key',
  'server-public-key-path',
  'ssl',
] as const;

const NO_TLS = 'HANDSHAKE_NO_SSL_SUPPORT';
const TLS_FAILED = 'HANDSHAKE_SSL_ERROR';
const TLS_REQUIRED = 'ER_SECURE_TRANSPORT_REQUIRED';

export const socketOf = (connection: mysql.Connection): Socket => (connection as unknown as { stream: Socket }).stream;

/** Connects as the `mysql` client does: over TLS where the server offers it, unless `ssl-mode` says otherwise. */
export async function connectMysql(url: string, options: mysql.ConnectionOptions): Promise<mysql.Connection> {
  const [first = {}, fallback] = attemptsFor(url);
  try {
    return await open({ ...options, ...first }).catch((error: mysql.QueryError) => {
      if (!fallback || ![NO_TLS, TLS_REQUIRED].includes(error.code)) throw error;
      return open({ ...options, ...fallback });
    });
  } catch (error) {
    throw withRemedy(error as mysql.QueryError);
  }
}

async function open(options: mysql.ConnectionOptions): Promise<mysql.Connection> {
  const connection = mysql.createConnection(options);
  // Given an IP address, the driver would have the certificate checked against "localhost".
  Object.assign(socketOf(connection), { _host: connection.config.host });
  connection.on('error', () => socketOf(connection).destroy());
  await once(connection, 'connect');
  return connection;
}

function attemptsFor(url: string): mysql.ConnectionOptions[] {
  const { rest: uri, settings } = takeTlsSettings(url, SETTINGS);
  const { 'ssl-ca': authority, 'get-server-public-key': fetchKey, ssl: flag } = settings;
  const common = {
    uri,
    allowPublicKeyRetrieval: fetchKey !== undefined && !/^(false|0|off)$/i.test(fetchKey),
    serverPublicKey: readPem('server-public-key-path', settings['server-public-key-path']),
  };
  const flagMode = flag && { true: 'VERIFY_IDENTITY', 1: 'VERIFY_IDENTITY', false: 'DISABLED', 0: 'DISABLED' }[flag];
  if (flag && !flagMode && !settings['ssl-mode']) return [{ ...common, ssl: driverSetting(flag) }];
  const onSocket = /[?&]socketPath=/.test(uri);
  const written = settings['ssl-mode'] || flagMode || (authority ? 'VERIFY_CA' : onSocket ? 'DISABLED' : 'PREFERRED');
  const mode = readMode('ssl-mode', written, 'DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY');
  const files = {
    ca: readPem('ssl-ca', authority) ?? (mode.startsWith('verify') ? systemAuthorities() : undefined),
    cert: readPem('ssl-cert', settings['ssl-cert']),
    key: readPem('ssl-key', settings['ssl-key']),
  };
  // Anyone can get a certificate from a public authority, so there the name must match too.
  const verifyIdentity = mode === 'verify-full' || (mode === 'verify-ca' && !authority);
  return tlsAttempts(mode, {}).map((tls) =>
    tls ? { ...common, ssl: { ...files, rejectUnauthorized: tls.rejectUnauthorized, verifyIdentity } } : common,
  );
}

/** The driver's own `ssl`: its options as JSON, or the name of a profile. */
function driverSetting(text: string): mysql.ConnectionOptions['ssl'] {
  try {
    return text.startsWith('{') ? JSON.parse(text) : text;
  } catch {
    throw new TlsSettingError('"ssl" in the URL is not valid JSON. Write ssl-mode=VERIFY_IDENTITY in its place');
  }
}

function withRemedy(error: mysql.QueryError): Error {
  const fail = (text: string) => new TlsSettingError(text, { cause: error });
  switch (error.code) {
    case NO_TLS:
      return fail(
        'the server does not offer TLS, which the URL asks for. Turn TLS on there, or write ssl-mode=PREFERRED',
      );
    case TLS_REQUIRED:
      return fail('the server takes only TLS. Write ssl-mode=REQUIRED');
    case 'PUBLIC_KEY_RETRIEVAL_NOT_ALLOWED':
      return fail(
        "this user's first login needs TLS or the server's public key. Write ssl-mode=REQUIRED or server-public-key-path=<file>, or on a network that you trust get-server-public-key=true",
      );
    case TLS_FAILED: {
      if (!/certificate|altnames/i.test(error.message)) return error;
      const remedy = "Give its authority's file as ssl-ca, or write ssl-mode=REQUIRED to encrypt without the check";
      return fail(`the server's certificate is not trusted for this host (${messageOf(error).trim()}). ${remedy}`);
    }
    default:
      return error;
  }
}
