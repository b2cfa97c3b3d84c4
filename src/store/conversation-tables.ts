import { setImmediate } from 'node:timers/promises';
import type { Db } from './backend.ts';

const DELETED_AT_ONCE = 50;

export interface ConversationRow {
  id: string;
  caller_id: string;
  title: string;
  created_at: number;
  updated_at: number;
  /** `<process tag>:<request>` of the one request that may change it now. */
  holder: string | null;
}

interface TurnRow {
  conversation: string;
  number: number;
  input_tokens: number;
  output_tokens: number;
  /** JSON. */
  body: string;
}

export const withConversations = (db: Db) =>
  db.withTables<{ conversations: ConversationRow; conversation_turns: TurnRow }>();

/**
 * Removes the conversations that nobody has added to since this time. Their turns go with them.
 * One whose run still waits is kept, or its question could be approved with nobody to hear the outcome.
 */
export async function removeOldConversations(db: Db, before: number, stopped: () => boolean): Promise<void> {
  const tables = withConversations(db);
  const waiting = db.selectFrom('runs').where('conversation', 'is not', null).where('status', '=', 'waiting');
  const oldest = tables
    .selectFrom('conversations')
    .select('id')
    .where('updated_at', '<', before)
    .where('id', 'not in', waiting.select('conversation').$castTo<{ conversation: string }>())
    .limit(DELETED_AT_ONCE);
  const removal = tables.deleteFrom('conversations').where('id', 'in', oldest);
  while (!stopped() && (await removal.executeTakeFirstOrThrow()).numDeletedRows > 0) await setImmediate();
}
