// The console imports this file too, so it uses nothing of Node.js.
import type { ErrorData } from '../../base/errors.ts';
import type { Awaited, Question } from '../../calls/durable/types.ts';
import type { TokenUse } from '../../models/token-use.ts';

/** One of a `message`, answers to what is pending, and `resume`. */
export interface ChatRequest {
  message?: string;
  conversation?: string;
  approve?: string[];
  deny?: string[];
  /** For an approved question whose schema has fields: their values, by the question's id. */
  answers?: Record<string, Record<string, unknown>>;
  /** Goes on with a waiting turn whose questions were settled elsewhere. Any other turn is given back as it is. */
  resume?: boolean;
  /** The reply goes on if the connection closes. */
  detach?: boolean;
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
  /** While it is `running`: the second person who must answer before it, and so its turn, can go on. */
  awaited?: Awaited;
  /** Its question was answered in the inbox, expired, or ended with its run. */
  settledElsewhere?: boolean;
  /** The result as the model reads it. */
  text?: string;
  /** Why it failed, for the person. */
  error?: Pick<ErrorData, 'code' | 'message'>;
  /** For the person alone. `data` is base64. */
  media?: { type: 'image' | 'audio'; mimeType: string; data: string }[];
}

/** One reply of the model, with the calls that it made. */
export interface ChatRound {
  reasoning: string;
  text: string;
  calls: ChatCall[];
}

/** What a turn's `notice` says, for a reader that has words of its own. */
export interface Shortfall {
  cut?: boolean;
  /** It used all of this many rounds. */
  rounds?: number;
  refusedTools?: string[];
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
  shortfall?: Shortfall;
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
