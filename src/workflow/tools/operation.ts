import type {
  CallToolResult,
  GetPromptResult,
  Prompt as PromptListing,
  ReadResourceResult,
  Resource as ResourceListing,
  ResourceTemplateType,
  Tool as ToolListing,
} from '@modelcontextprotocol/server';
import type { Caller } from '../../base/caller.ts';
import type { Cancellation } from '../../base/cancellation.ts';
import type { PlainObject } from '../../base/exact-json.ts';
import type { Embedder } from '../../base/text/meaning.ts';
import type { Adjustment, AllowRule, GuardedItem } from '../definition/rule-schema.ts';
import type { Capabilities, ClientRequest, LogEntry } from '../engine/client-requests.ts';
import type { Progress, RunHost } from '../engine/run-host.ts';

/** What the calling client can receive and be asked. */
export interface ClientFeatures {
  progress?(progress: Progress & { progress: number }): void;
  log?(entry: LogEntry): void;
  /** What it can be asked. A question that it cannot take waits in the approvals inbox. */
  capabilities?: Capabilities;
  /** Whether an MCP client can follow a task. */
  tasks?: boolean;
}

/** What an operation gets as it runs: what the engine needs for its steps, and who is calling. */
export interface OperationContext extends RunHost {
  readonly id: string;
  readonly caller: Caller;
  /** The client's whole JSON-RPC request. */
  readonly request: unknown;
  readonly cancellation: Cancellation;
  readonly client: ClientFeatures | undefined;
  /** A test answers its steps, so they reach nothing outside. */
  readonly isReplayed: boolean;
  /** Its result goes to a workflow, and not to a caller or a caller's script. */
  readonly isCalledByStep: boolean;
  /** Whether the client itself can answer this. */
  canAsk(request: ClientRequest): boolean;
  /** From now on the call has no time limit, and a client that can follow a task is given one. */
  becomeTask(): Promise<void>;
  /** Adds facts to the run's record. */
  note(facts: PlainObject): void;
  /** Runs the caller's script over the tools of this server, and gives what it returns. */
  runScript(code: string): Promise<unknown>;
  /** The workspace's `embeddings` model, if it has one. */
  readonly embedder: Embedder | undefined;
  /** The result of the caller's earlier run, by the handle that its unfinished call gave. */
  fetchResult(handle: string): Promise<unknown>;
}

/** Something that a caller can run and that leaves a record: a tool, a resource read, a prompt or a completion. */
export interface Operation<Result> {
  /** The record's `tool`. */
  readonly name: string;
  /** The calls that it makes are its caller's own, not an author's. */
  readonly callsAsCaller?: boolean;
  /** It uses its caller's own credential, so even a call that is refused has a record that others cannot read. */
  readonly personal?: boolean;
  /** It was called in a way that allows `pick`, but without one. */
  readonly takesPick?: boolean;
  /** Gives the arguments to run with, or throws `invalid_arguments`. It does not change what it is given. */
  check?(args: PlainObject): PlainObject | Promise<PlainObject>;
  run(args: PlainObject, run: OperationContext): Promise<Result>;
  /** Whether a client would take this as structured content. Only a tool with an output schema has it. */
  fitsOutput?(value: unknown): boolean;
}

/** The request that a tool comes down to, with its path as the file has it. */
export interface Route {
  method: string;
  path: string;
}

export interface Tool extends Operation<CallToolResult>, GuardedItem {
  readonly listing: ToolListing;
  /** It may send the client progress or logs, or ask it something, so its reply may need a stream. */
  readonly usesClient: boolean;
  /** It has a question of its own, or is a task. */
  readonly waits?: boolean;
  /** The caller's person is asked before it runs. */
  readonly confirm?: boolean;
  /** The others who are asked before it runs, for each question. */
  readonly approvers?: Readonly<Record<string, AllowRule>>;
  /** What it gives, as a TypeScript type. */
  readonly returns?: string;
  readonly route?: Route;
  /** What was done to its provider's tool to make this one, in order. */
  readonly adjustments?: readonly Adjustment[];
  /** The `<server>/<tool>`s that its steps call. */
  readonly calls?: readonly string[];
  /** The `<server>/<tool>`s on which its derived `readOnlyHint` depends. */
  readonly readOnlyIf?: readonly string[];
}

export interface Completable {
  /** Gives values for one argument. Its `args` are the ones known so far, with the part typed for that argument. */
  completion(argument: string): Operation<string[]> | undefined;
}

export interface Prompt extends Operation<GetPromptResult>, GuardedItem, Completable {
  readonly listing: PromptListing;
}

/** One resource, a template, a folder of them, or all of a hosted service's. Its `args` come from `match`. */
export interface ResourceSource extends GuardedItem {
  list(caller?: Caller): Promise<ResourceListing[]>;
  templates(caller?: Caller): Promise<ResourceTemplateType[]>;
  /** How to read this address, if it is one of this source's. */
  match(uri: string): Promise<{ read: Operation<ReadResourceResult>; args: PlainObject } | undefined>;
  /** Calls `changed` whenever this resource may have changed. Returns the function that stops. */
  watch?(uri: string, changed: () => void): () => void;
  /** `template` is the `uriTemplate` as listed. */
  completion(template: string, argument: string): Operation<string[]> | undefined;
}
