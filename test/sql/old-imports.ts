import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { importedDatabaseFaults } from '../../src/authoring/review/imported-database-tools.ts';
import { openWorkspace } from '../support/workspace.ts';
import { importAndOpen } from './every-import.ts';
import type { KindKey } from './open-database.ts';

/** The files in imported-by-0.2.0 are what that release wrote for this table, with --write. */
const ACCOUNTS = `create table accounts (id numeric(20, 0) primary key, name varchar(9) default 'new', 城市 varchar(9),
  doc json, password_hash varchar(9), token_count integer)`;

async function open(source, env) {
  const { runtime, call } = await openWorkspace({ 'servers/shop.yaml': source }, { env });
  const place = { server: runtime.catalog.servers.get('shop'), composition: runtime.catalog.composition };
  return { call, findings: [...importedDatabaseFaults(place)] };
}

export function keepsOldImports(dialect: KindKey, newAddress: () => Promise<string>) {
  test("0.2.0's tools still work and check names their faults, which a new import lacks", async () => {
    const address = await newAddress();
    const renewed = await importAndOpen(dialect, address, [ACCOUNTS], { write: true, allowColumns: ['password_hash'] });
    const env = { DATABASE_URL_SHOP: address };
    expect((await open(renewed.yaml, env)).findings).toEqual([]);

    const source = readFileSync(new URL(`imported-by-0.2.0/${dialect}.yaml`, import.meta.url), 'utf8');
    const { call, findings } = await open(source.replace('./shop.db', address), env);
    for (const id of ['9007199254740992', '9007199254740993'])
      expect(
        (await call('shop/insert_accounts', { id, doc: dialect === 'sqlite' ? 5 : { a: 1 } })).record.error,
      ).toBeFalsy();
    await call('shop/update_accounts', { id: '9007199254740992', column_3: 'Oslo' });
    expect((await call('shop/delete_accounts', { id: '9007199254740993' })).data).toEqual({ changes: 1 });
    const { rows } = JSON.parse((await call('shop/list_accounts', { search: 'osl' })).text);
    expect(rows).toMatchObject([{ id: '9007199254740992', name: 'new', 城市: 'Oslo' }]);

    const report = findings.map(({ message }) => message).join('\n');
    expect(report).toMatch(/"list_accounts".*column "password_hash".*"get_accounts"/);
    expect(report).toMatch(/"update_accounts".*assigns every column/);
    expect(report).toMatch(/long decimal.*"delete_accounts"/);
    expect(report).toContain('column_1');
    expect(report).not.toContain('token_count');
    expect(report.includes('JSON column')).toBe(dialect !== 'postgres');
    expect(report.includes('collations')).toBe(dialect === 'mysql');
    expect(findings[0].remedy).toContain('--id shop --write --force');
  });
}
