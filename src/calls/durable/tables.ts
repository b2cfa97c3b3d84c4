import type { Identity } from '../../access/identity.ts';
import type { ErrorData } from '../../base/errors.ts';
import type { Db } from '../../store/backend.ts';
import type { RunStatus } from '../../store/run-record.ts';
import type { Capabilities } from '../../workflow/engine/client-requests.ts';
import type { Call } from '../call.ts';

/** A run that has asked a question or become a task. Its record is for people; this is what it goes on from. */
export interface DurableRow {
  id: string;
  /** `running` until it has ended, whether or not it waits. */
  status: RunStatus;
  /** The process that has it in memory. */
  owner: string | null;
  caller_id: string;
  task: number;
  /** 1 when another process can go on from its checkpoints. */
  resumable: number;
  /** Counts the states that have been used, which makes each good only once. */
  round: number;
  created_at: number;
  updated_at: number;
  /** When it next needs looking at: always while it has an owner, at a question's expiry, or to be removed. */
  due_at: number;
  /** Why someone has asked it to stop. */
  stop: string | null;
  /** JSON of its last progress. */
  progress: string | null;
  /** A sealed Origin. */
  origin: string;
  /** A sealed Ending. */
  ending: string | null;
}

/** Enough to make the call again. */
export interface Origin extends Pick<Call, 'args' | 'client' | 'request' | 'conversation' | 'draft' | 'whole'> {
  server: string;
  version: number | null;
  tool: string;
  identity: Identity;
  capabilities: Capabilities | undefined;
  /** It is a tool, and not a prompt or a resource. */
  isTool: boolean;
  hasOutputSchema: boolean;
}

export interface Ending {
  result: unknown;
  error?: ErrorData & { status?: number };
}

export interface QuestionRow {
  run: string;
  key: string;
  status: 'open' | 'answered' | 'closed';
  asked_at: number;
  expires_at: number;
  answered_by: string | null;
  /** What was wrong with the last answer. */
  problem: string | null;
  /** A sealed Asked. */
  request: string;
  /** A sealed Reply. */
  answer: string | null;
}

export type Reply = { result: unknown } | { failure: string };

interface CheckpointRow {
  run: string;
  name: string;
  /** Sealed. */
  value: string;
}

export const withDurableRuns = (db: Db) =>
  db.withTables<{ durable_runs: DurableRow; questions: QuestionRow; checkpoints: CheckpointRow }>();
