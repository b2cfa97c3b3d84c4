import type { Caller } from '../../base/caller.ts';
import type { Prompt, ResourceSource, Tool } from './operation.ts';

export interface Health {
  status: 'healthy' | 'starting' | 'degraded' | 'down' | 'disabled';
  lastError?: string;
  latencyMs?: number;
  nextTry?: string;
  log?: string[];
}

/** Where some of a server's tools come from: its file's workflows, a hosted service, or handlers in code. */
export interface Provider {
  readonly tools: readonly Tool[];
  readonly prompts: readonly Prompt[];
  readonly resources: readonly ResourceSource[];
  /** Given to the model when the file says nothing itself. */
  readonly instructions?: string;
  health?(): Health;
  /** Starts it if need be. While its lists are not yet known, gives a promise that settles at most `withinMs` after the start. */
  ready?(withinMs?: number): Promise<void> | undefined;
  /** Asks to be told, through `resourceUpdated`, when this resource changes. Returns the function that stops. */
  watchResource?(uri: string): () => void;
  /** A tool to try for a name that it has not listed. */
  unlistedTool?(name: string): Tool | undefined;
  /** A caller has connected an account of their own to it. */
  callerConnected?(caller: Caller): Promise<void>;
  close?(): Promise<void>;
}

/** How a provider tells its server's clients of a change. */
export interface ProviderEvents {
  listsChanged(): void;
  resourceUpdated(uri: string): void;
}
