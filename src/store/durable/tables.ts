import type { Db } from '../backend.ts';
import type { RunStatus } from '../run-record.ts';

/** A run that has asked a question or become a task. Its record is for people to read; this row is for resuming it. */
export interface DurableRunRow {
  id: string;
  /** `running` until it has ended, whether or not it waits. */
  status: RunStatus;
  /** The process that has it in memory. */
  owner: string | null;
  caller_id: string;
  task: number;
  /** 1 when another process can resume it from its checkpoints. */
  resumable: number;
  /** How many rounds of answers it has taken. A round's token names this number, so it works only once. */
  round: number;
  created_at: number;
  updated_at: number;
  /** When the sweep must next look at it: 0 while it has an owner, else a question's expiry or the time to delete it. */
  due_at: number;
  /** Why someone has asked it to stop. */
  stop: string | null;
  /** JSON of its last progress. */
  progress: string | null;
  /** The call that started it, encrypted. */
  origin: string;
  /** Its result or error, encrypted. */
  ending: string | null;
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
  /** Encrypted. */
  request: string;
  /** Encrypted. */
  answer: string | null;
}

export interface CheckpointRow {
  run: string;
  name: string;
  /** Encrypted. */
  value: string;
}

export const withDurableRuns = (db: Db) =>
  db.withTables<{ durable_runs: DurableRunRow; questions: QuestionRow; checkpoints: CheckpointRow }>();
