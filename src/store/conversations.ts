import type { Db } from './backend.ts';
import { type ConversationRow, withConversations } from './conversation-tables.ts';

/** PostgreSQL gives sums as text. */
export type ConversationWithUsage = ConversationRow & { input_tokens: unknown; output_tokens: unknown };

interface HeldConversation {
  conversation: string;
  holder: string;
}

const ownedBy = (db: Db, callerId: string) =>
  withConversations(db)
    .selectFrom('conversations')
    .selectAll()
    .select((row) =>
      (['input_tokens', 'output_tokens'] as const).map((column) =>
        row
          .selectFrom('conversation_turns')
          .select((turn) => turn.fn.sum(column).as('sum'))
          .whereRef('conversation', '=', 'conversations.id')
          .as(column),
      ),
    )
    .where('caller_id', '=', callerId);

const whileHeld = (db: Db, { conversation, holder }: HeldConversation) =>
  withConversations(db).updateTable('conversations').where('id', '=', conversation).where('holder', '=', holder);

export const findConversation = (db: Db, id: string, callerId: string): Promise<ConversationWithUsage | undefined> =>
  ownedBy(db, callerId).where('id', '=', id).executeTakeFirst();

/** The last to change comes first. */
export function listConversations(
  db: Db,
  callerId: string,
  limit: number,
  before?: number,
): Promise<ConversationWithUsage[]> {
  const owned = ownedBy(db, callerId).orderBy('updated_at', 'desc').limit(limit);
  return (before === undefined ? owned : owned.where('updated_at', '<', before)).execute();
}

export async function insertConversation(db: Db, row: ConversationRow): Promise<void> {
  await withConversations(db).insertInto('conversations').values(row).execute();
}

export async function deleteConversation(db: Db, id: string): Promise<void> {
  await withConversations(db).deleteFrom('conversations').where('id', '=', id).execute();
}

/** False if the holder is no longer `previous`. */
export async function holdConversation(
  db: Db,
  { conversation, holder }: HeldConversation,
  previous: string | null,
): Promise<boolean> {
  const { numUpdatedRows } = await withConversations(db)
    .updateTable('conversations')
    .set({ holder, updated_at: Date.now() })
    .where('id', '=', conversation)
    .where('holder', previous === null ? 'is' : '=', previous)
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0;
}

export async function releaseConversation(db: Db, hold: HeldConversation): Promise<void> {
  await whileHeld(db, hold).set({ holder: null }).execute();
}

/** False, with nothing saved, if the hold is gone. */
export function saveTurn(
  db: Db,
  hold: HeldConversation,
  { number, ...values }: { number: number; input_tokens: number; output_tokens: number; body: string },
): Promise<boolean> {
  return db.transaction().execute(async (transaction) => {
    const held = await whileHeld(transaction, hold).set({ updated_at: Date.now() }).executeTakeFirstOrThrow();
    if (held.numUpdatedRows === 0n) return false;
    await withConversations(transaction)
      .insertInto('conversation_turns')
      .values({ conversation: hold.conversation, number, ...values })
      .onConflict((conflict) => conflict.columns(['conversation', 'number']).doUpdateSet(values))
      .execute();
    return true;
  });
}

/** The JSON of the last `count` turns, or of all, oldest first. */
export async function listTurnBodies(db: Db, id: string, count?: number): Promise<string[]> {
  const all = withConversations(db).selectFrom('conversation_turns').select('body').where('conversation', '=', id);
  const rows = await (count ? all.limit(count) : all).orderBy('number', 'desc').execute();
  return rows.reverse().map(({ body }) => body);
}

export async function listUnfinishedRuns(db: Db, conversation: string): Promise<string[]> {
  const runs = db.selectFrom('runs').select('id').where('conversation', '=', conversation);
  return (await runs.where('status', 'in', ['running', 'waiting']).execute()).map(({ id }) => id);
}
