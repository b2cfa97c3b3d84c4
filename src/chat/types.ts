// The console imports this file too, so it uses nothing of Node.js.
import type { ErrorData } from '../base/errors.ts';
import type { Question } from '../durable/types.ts';
import type { TokenUse } from '../models/token-use.ts';

/** Either a `message`, or answers to what is pending. */
export interface ChatRequest {
  message?: string;
  conversation?: string;
  approve?: string[];
  deny?: string[];
  /** For an approved question whose schema has fields: their values, by the question's id. */
  answers?: Record<string, Record<string, unknown>>;
}

/** What a running tool asks the person. Its `id` is the one to approve or deny, in place of the call's. */
export interface ChatQuestion extends Pick<Question, 'message' | 'schema' | 'expiresAt'> {
  id: string;
}

/** A call that waits for the person's yes, or for the answer to its `question`. */
export interface Pending {
  id: string;
  /** `<server>/<tool>` of the tool that would really run. */
  tool: string;
  args: Record<string, unknown>;
  question?: ChatQuestion;
}

export interface ChatCall extends Pending {
  status: 'pending' | 'running' | 'ok' | 'error' | 'denied' | 'stopped';
  /** The id of its record. */
  run?: string;
  /** The result as the model reads it. */
  text?: string;
  /** For the person alone. `data` is base64. */
  media?: { type: 'image' | 'audio'; mimeType: string; data: string }[];
}

/** One reply of the model, with the calls that it made. */
export interface ChatRound {
  reasoning: string;
  text: string;
  calls: ChatCall[];
}

/** A message with everything that followed from it. */
export interface ChatTurn {
  message: string;
  startedAt: string;
  status: 'running' | 'waiting' | 'done' | 'stopped' | 'failed';
  rounds: ChatRound[];
  usage: TokenUse;
  /** Why the answer may be incomplete. */
  notice?: string;
  error?: ErrorData;
}

export interface ChatReply extends Pick<ChatTurn, 'status' | 'usage' | 'notice'> {
  conversation: string;
  /** The text of the model's last reply. */
  text: string;
  /** Every call of the turn so far. */
  calls: ChatCall[];
  pending?: Pending[];
}

export type ChatEvent =
  | { type: 'start'; conversation: string }
  /** The model begins a reply. */
  | { type: 'round' }
  | { type: 'reasoning' | 'text'; text: string }
  /** The reply begins again, so what has come of this round is void. */
  | { type: 'retry'; message: string; pauseMs: number }
  /** A call is new, or has changed. */
  | { type: 'call'; call: ChatCall }
  | { type: 'progress'; id: string; message?: string; progress: number; total?: number }
  | ({ type: 'done' } & ChatReply);

export interface ConversationSummary {
  id: string;
  title: string;
  createdAt: string;
  updatedAt: string;
  usage: Pick<TokenUse, 'inputTokens' | 'outputTokens'>;
}

export interface Conversation extends ConversationSummary {
  turns: ChatTurn[];
}

export interface ModelStatus {
  provider: string;
  name: string;
  /** Why the model cannot be asked, such as the variable to set. */
  problem?: string;
}
