import { Kysely, PostgresDialect } from 'kysely';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { Publisher } from '../../src/authoring/publish/publisher.ts';
import { Conversations } from '../../src/serve/chat/conversations.ts';
import { newTurn } from '../../src/serve/chat/turn.ts';
import { removeOldConversations } from '../../src/store/conversation-tables.ts';
import { conversations as migration } from '../../src/store/migrations/conversations.ts';
import { core } from '../../src/store/migrations/core.ts';
import { startPostgres } from '../support/postgres.ts';
import { callsThenEchoes, openChat, prepareShop, SHOP } from './shop.ts';

test('on PostgreSQL one replica holds a conversation at a time, and one taken for dead can write no more', async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.close());
  // The server may stop while the pool's connections are still closing.
  const pool = new pg.Pool({ connectionString: postgres.url }).on('error', () => {});
  const db = new Kysely({ dialect: new PostgresDialect({ pool }) });
  onTestFinished(() => db.destroy());
  await core.up(db, 'postgres');
  await migration.up(db, 'postgres');
  const alive = new Set(['a', 'b', 'c']);
  const replicas = [...alive].map(
    (processTag) => new Conversations({ db, processTag, isAlive: async (tag) => alive.has(tag) }),
  );
  const [a, ...others] = replicas;

  const first = await a.create('ann', 'Tea\0?');
  const turn = { ...newTurn(1, 'Tea\0?'), usage: { inputTokens: 90, outputTokens: 20 } };
  await a.save(first, turn);
  await a.save(first, { ...turn, status: 'done' });
  alive.delete('a');
  const holds = await Promise.allSettled(
    [...others, ...others].map((replica) => replica.hold(first.conversation, 'ann')),
  );
  expect(holds.map((hold) => hold.reason?.code ?? 'held').sort()).toEqual(['conflict', 'conflict', 'conflict', 'held']);
  await expect(a.save(first, turn)).rejects.toThrow('taken over');
  expect(await a.get(first.conversation, 'ann')).toMatchObject({
    usage: { inputTokens: 90, outputTokens: 20 },
    turns: [{ message: 'Tea\0?', status: 'done' }],
  });
  expect(await a.list('ann', 5, new Date(Date.now() + 1).toISOString())).toHaveLength(1);

  await removeOldConversations(db, Date.now() + 1, () => false);
  expect([await a.list('ann', 5), await a.lastTurns(first.conversation)]).toEqual([[], []]);
});

test('an approval sent to two replicas at once is used once', async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.close());
  const shop = await prepareShop(callsThenEchoes(['shop__order', { item: 'tea' }]));
  Object.assign(shop.env, {
    PATCHBAY_DATABASE_URL: postgres.url,
    PATCHBAY_SECRET: 'shared by the replicas of this test',
  });
  const one = await openChat(shop);
  await new Publisher(one.runtime).save('shop', SHOP, { identity: localIdentity() });
  const two = await openChat(shop);
  const { conversation, pending } = await one.send('Order tea');
  const answers = await Promise.allSettled(
    [two, one, two, one].map(({ send }) => send({ conversation, approve: [pending[0].id] })),
  );
  expect(answers.map((answer) => answer.reason?.code ?? answer.value.text).sort()).toEqual([
    ...Array(3).fill('conflict'),
    'ordered',
  ]);
  expect(shop.orders).toEqual(['tea']);
});
