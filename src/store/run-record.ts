import type { Caller } from '../base/caller.ts';
import type { ErrorData } from '../base/errors.ts';

export const RUN_STATUSES = ['running', 'waiting', 'ok', 'error', 'cancelled', 'interrupted'] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];

export interface ClientInfo {
  /** The way in: `http`, `sse`, `stdio`, `query`, `cli`, `console`, `chat`, `library` or `trigger`. */
  via: string;
  name?: string;
  version?: string;
  protocolVersion?: string;
}

export interface StepRecord {
  id: string;
  kind: string;
  /** Its place under the tool in the file, such as `steps.2.each.steps.0`. */
  path: string;
  /** The index of the item in each enclosing `each`. */
  items?: number[];
  status: RunStatus | 'skipped';
  startedAt: string;
  durationMs: number | null;
  attempts: number;
  /** The attempts that failed and were followed by another. */
  retries?: { startedAt: string; durationMs: number; pauseMs: number; error: ErrorData }[];
  input: unknown;
  output: unknown;
  error: ErrorData | null;
  logs?: string[];
  cached?: boolean;
  childRun?: string;
  /** Who answered its question. */
  answeredBy?: string;
  /** Who that was, when the question had approvers, and the reason that they gave. */
  approver?: { id: string; name?: string; email?: string };
  reason?: string;
  /** What Insights should know of it: the text of a search that found nothing, or a query that the caller wrote. */
  insight?: { emptySearch?: string; query?: string };
}

/** Stands in a record for a value that is past `limits.recordValue` or `limits.recordSteps`, or that was `refused`. */
export interface ShortenedValue {
  $shortened: { limit: string; characters?: number; start?: string };
}

/** A run as a list shows it. */
export interface RunSummary {
  id: string;
  server: string;
  /** The server that was called, when it only includes the tool of `server`. */
  calledOn?: string;
  tool: string;
  version: number | null;
  status: RunStatus;
  startedAt: string;
  durationMs: number | null;
  caller: Caller;
  client: ClientInfo;
  parent: string | null;
  conversation: string | null;
  /** In a list, a long one is cut short. */
  error: ErrorData | null;
  /** The arguments as JSON text, ending in … when they are long. */
  argsPreview: string;
  /** A run from the editor, of a draft. */
  debug?: boolean;
  /** The call was long and was refused, so only the start of its arguments is kept. */
  requestShortened?: boolean;
  /** The caller got the start of the result, with a link to the rest. */
  resultShortened?: boolean;
  /** How many later steps ran but are not in the record, which was past `limits.recordSteps`. */
  stepsOmitted?: number;
  /** The arguments that the tool's schema did not name. */
  unknownArguments?: string[];
  /** As a step's, for a tool that has no steps; or the name of a tool that its script asked for in vain. */
  insight?: StepRecord['insight'] & { unknownTool?: string };
  /** It used its caller's own credential, so only that caller and admins see its payloads. */
  personal?: boolean;
  /** Its payloads have been left out for whoever is reading. */
  withheld?: boolean;
  task?: boolean;
  /** A script called it, and it began a write. */
  wroteForScript?: boolean;
  /** A trigger has stored it, and no process has begun it yet. */
  queued?: boolean;
  /** How often it has gone on from its checkpoints. */
  resumed?: number;
  /** It fetched the result of this other run, whose record holds it. */
  resultOf?: string;
}

export interface RunRecord extends RunSummary {
  request: unknown;
  result: unknown;
  steps: StepRecord[];
  /** The text of the unsaved file that a debug run used. */
  draft?: string;
}
