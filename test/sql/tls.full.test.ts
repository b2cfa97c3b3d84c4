import { execFileSync } from 'node:child_process';
import { chownSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { PostgresClient } from '../../src/base/postgres-client.ts';
import { account, type DatabaseServer, dataFolder } from '../support/database-server.ts';
import { startMysql } from '../support/mysql.ts';
import { startPostgres } from '../support/postgres.ts';
import { openDatabase } from './open-database.ts';

const folder = dataFolder('patchbay-certificates-');
afterAll(() => rmSync(folder, { recursive: true, force: true }));
afterEach(() => vi.unstubAllEnvs());

/** Self-signed, so each is its own authority. */
function certificate(name, subject) {
  const [cert, key] = [join(folder, `${name}.crt`), join(folder, `${name}.key`)];
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${name}`.split(' ');
  execFileSync('openssl', [...request, '-keyout', key, '-out', cert, '-addext', `subjectAltName=${subject}`], {
    stdio: 'ignore',
  });
  if (account) chownSync(key, account.uid, account.gid);
  return { cert, key };
}
const own = certificate('own', 'IP:127.0.0.1');
const other = certificate('other', 'DNS:localhost');

describe('PostgreSQL', () => {
  const ENCRYPTED = 'select ssl from pg_stat_ssl where pid = pg_backend_pid()';
  let server: DatabaseServer;
  beforeAll(async () => {
    server = await startPostgres();
  });
  afterAll(() => server.close());
  const encrypted = async (settings, url = server.url) =>
    (await openDatabase('postgres', `${url}?${settings}`).read(ENCRYPTED))[0].ssl;
  const admin = async (sql) => {
    const client = new PostgresClient({ connectionString: server.url });
    await client.connect();
    return (await client.query(sql).finally(() => client.end())).rows;
  };
  async function present({ cert, key }) {
    for (const setting of [`ssl_cert_file = '${cert}'`, `ssl_key_file = '${key}'`, 'ssl = on'])
      await admin(`alter system set ${setting}`);
    await server.restart();
  }

  test('a server without TLS serves prefer, in a pool too, and is refused by require', async () => {
    expect(await encrypted('sslmode=prefer')).toBe(false);
    const pool = new pg.Pool({ connectionString: `${server.url}?sslmode=prefer`, Client: PostgresClient });
    expect((await pool.query(ENCRYPTED).finally(() => pool.end())).rows).toEqual([{ ssl: false }]);
    await expect(encrypted('sslmode=require')).rejects.toMatchObject({
      message: expect.stringMatching(/does not offer TLS.*sslmode=prefer/),
      retry: undefined,
    });
  });

  test('a private certificate is treated as psql treats it', async () => {
    await present(own);
    for (const settings of ['', 'sslmode=prefer', 'sslmode=require', `sslmode=verify-full&sslrootcert=${own.cert}`])
      expect(await encrypted(settings), settings).toBe(true);
    for (const settings of ['sslmode=disable', 'sslmode=allow']) expect(await encrypted(settings)).toBe(false);
    for (const settings of ['sslmode=verify-full', 'sslrootcert=system', `sslmode=require&sslrootcert=${other.cert}`])
      await expect(encrypted(settings), settings).rejects.toThrow(/not trusted.*sslrootcert/);
    vi.stubEnv('SSL_CERT_FILE', own.cert);
    expect(await encrypted('sslrootcert=system')).toBe(true);
  });

  test('verify-full checks the name, and verify-ca does not', async () => {
    await present(other);
    expect(await encrypted(`sslmode=verify-ca&sslrootcert=${other.cert}`)).toBe(true);
    await expect(encrypted(`sslmode=verify-full&sslrootcert=${other.cert}`)).rejects.toThrow('for another name');
  });

  test('allow and prefer take whichever way the server has a rule for', async () => {
    await present(own);
    const [secure, plain] = [await server.createDatabase(), await server.createDatabase()];
    const [{ hba_file: rules }] = await admin('show hba_file');
    const reject = (kind, url) => `${kind} ${new URL(url).pathname.slice(1)} all all reject\n`;
    writeFileSync(rules, reject('hostnossl', secure) + reject('hostssl', plain) + readFileSync(rules));
    await server.restart();
    expect(await encrypted('sslmode=allow', secure)).toBe(true);
    expect(await encrypted('sslmode=prefer', plain)).toBe(false);
  });

  test.each([
    ['sslmode=requier', 'sslmode=requier is not a mode'],
    ['sslmode=require&sslrootcert=system', 'too weak for sslrootcert=system'],
    ['sslrootcert=/no/such.crt', 'sslrootcert names cannot be read'],
    ['tls=true', '"tls" in the URL is not a known setting'],
  ])('%s is refused by name', (settings, cause) => expect(encrypted(settings)).rejects.toThrow(cause));
});

describe('MySQL', () => {
  let server: DatabaseServer & { data: string };
  let users = 0;
  beforeAll(async () => {
    server = await startMysql();
  }, 120_000);
  afterAll(() => server.close());

  /** Each login is a new user's first, which the server has not cached. */
  async function encrypted(settings) {
    const url = Object.assign(new URL(server.url), { username: `user${++users}`, password: 'first', pathname: '' });
    await server.query(`create user ${url.username} identified with caching_sha2_password by 'first'`);
    const [{ Value }] = await openDatabase('mysql', `${url}?${settings}`).read("show status like 'Ssl_cipher'");
    return Value !== '';
  }
  async function present({ cert, key }) {
    await server.query(`set global ssl_ca = '${cert}', global ssl_cert = '${cert}', global ssl_key = '${key}'`);
    await server.query('alter instance reload tls');
  }

  test.each(['', 'ssl-mode=REQUIRED', 'sslMode=preferred', 'sslmode=require', 'ssl={"rejectUnauthorized":false}'])(
    'a first login with "%s" is encrypted',
    async (settings) => expect(await encrypted(settings)).toBe(true),
  );

  test("without TLS a first login needs the server's key, and the error says so", async () => {
    await expect(encrypted('ssl-mode=DISABLED')).rejects.toThrow('get-server-public-key=true');
    expect(await encrypted('ssl-mode=DISABLED&get-server-public-key=true')).toBe(false);
    expect(await encrypted(`ssl-mode=DISABLED&server-public-key-path=${server.data}/public_key.pem`)).toBe(false);
  });

  test('VERIFY_CA checks the authority, and VERIFY_IDENTITY the address too', async () => {
    expect(await encrypted(`ssl-mode=VERIFY_CA&ssl-ca=${server.data}/ca.pem`)).toBe(true);
    for (const settings of ['ssl-mode=VERIFY_CA', `ssl-ca=${own.cert}`])
      await expect(encrypted(settings)).rejects.toThrow(/not trusted.*ssl-ca/);
    await present(other);
    await expect(encrypted(`ssl-mode=VERIFY_IDENTITY&ssl-ca=${other.cert}`)).rejects.toThrow('not trusted');
    await present(own);
    expect(await encrypted(`ssl-mode=VERIFY_IDENTITY&ssl-ca=${own.cert}`)).toBe(true);
  });

  test.each([
    ['ssl-mode=ALWAYS', 'ssl-mode=ALWAYS is not a mode'],
    ['requireSSL=true', '"requireSSL" in the URL is not a known setting'],
  ])('%s is refused by name', (settings, cause) => expect(encrypted(settings)).rejects.toThrow(cause));
});
