import type { z } from 'zod';
import type { Limits } from '../../base/limits.ts';
import type { Path } from '../../base/source-place.ts';
import type { ConnectionSurroundings } from '../connections/connection.ts';
import type { Display } from '../display.ts';
import type { Effect } from '../engine/step-kind.ts';
import type { WrittenRules } from '../written.ts';

// These are plain data, so it does not matter which copy of Patchbay a plug-in was written against.

/** A step's settings as its file has them: any value may still be a `${{ }}`. */
export type WrittenSettings = Readonly<Record<string, unknown>>;

export interface PluginStepContext<Client = unknown> {
  /** What the `open` of the step's connection gave. */
  connection: Client;
  /** Aborts when the call is cancelled or runs out of time. */
  signal: AbortSignal;
  /** Tells what the file's author wrote from what an expression supplied. */
  written: WrittenSettings;
  limits: Limits;
  /** Adds a line to the step's record. */
  log(line: string): void;
}

export interface PluginStep<Settings extends z.ZodObject = z.ZodObject, Client = unknown> {
  /** The step's key in a file. */
  name: string;
  summary: string;
  /** Checks the values when the file loads, and again once its expressions are evaluated. */
  settings: Settings;
  /** By default `write`. */
  effect?: Effect | ((written: WrittenSettings) => Effect);
  /** Gives the step a `connection` setting, which names a connection of this kind. */
  connection?: PluginConnection<z.ZodObject, Client>;
  /** Describes the output, for the editor and the reference. */
  output?: string;
  /** A whole step, as YAML. */
  example?: string;
  /** `closed` if it reaches one known system, such as a database. Clients see that as `openWorldHint: false`. */
  reach?: 'closed' | 'open';
  display?: Display;
  /** The settings that hold a credential which its name or its shape would not give away, or that never hold one. */
  credentials?: WrittenRules['credentials'];
  /** Reports faults that the schema cannot see, when the file loads. */
  check?(written: WrittenSettings, problem: (path: Path, message: string, remedy: string) => void): void;
  /** One attempt. It gives JSON, in which a `bigint` or an `ExactNumber` keeps every digit. */
  run(settings: z.output<Settings>, context: PluginStepContext<Client>): unknown;
}

export interface PluginConnection<Settings extends z.ZodObject = z.ZodObject, Client = unknown> {
  /** The setting that tells this kind from the others, and usually holds its address. */
  name: string;
  summary: string;
  settings: Settings;
  display?: Display;
  credentials?: WrittenRules['credentials'];
  /** Called on first use, and on the next use if it fails. */
  open(settings: z.output<Settings>, surroundings: ConnectionSurroundings): Client | Promise<Client>;
  /** Reaches the other side without changing anything. Gives a sentence on what it found, or throws. */
  test?(client: Client): string | Promise<string>;
  close?(client: Client): unknown;
}

export interface Plugin {
  steps?: readonly PluginStep[];
  connections?: readonly PluginConnection[];
}

export const definePlugin = (plugin: Plugin): Plugin => plugin;

export const defineStep = <Settings extends z.ZodObject, Client = undefined>(
  step: PluginStep<Settings, Client>,
): PluginStep => step as PluginStep;

export const defineConnection = <Settings extends z.ZodObject, Client>(
  connection: PluginConnection<Settings, Client>,
): PluginConnection<z.ZodObject, Client> => connection as PluginConnection<z.ZodObject, Client>;
