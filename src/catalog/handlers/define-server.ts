import type { ContentBlock, ToolAnnotations } from '@modelcontextprotocol/server';
import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import type { ServerSettings, ToolSettings } from '../../workflow/definition/server-schema.ts';
import type { Described, PromptShape, ResourceShape } from '../documents.ts';
import type { HandlerContext } from './handler-context.ts';

/** A schema of Zod 4, or of another library that can both validate and describe itself as JSON Schema. */
export type TypedSchema = StandardSchemaV1 & StandardJSONSchemaV1;
export type JsonSchema = Record<string, unknown>;

type ArgumentsOf<Input> = Input extends StandardSchemaV1
  ? StandardSchemaV1.InferOutput<Input>
  : Record<string, unknown>;
/** How long a client may reuse what it has read, such as `5m`. With `shared`, other callers may have it too. */
type ClientCache = string | { for: string; shared?: boolean };
type TextArguments = Record<string, string>;

/** The keys of a file that restrict who may use something. */
type AccessRules = Omit<ServerSettings, keyof Omit<ServerOptions, 'id'> | FileOnly>;
type FileOnly = 'connections' | 'service' | 'include' | 'disabled' | 'coerce';

export interface ToolOptions<Input = unknown> extends Described, Pick<ToolSettings, 'confirm' | 'task'> {
  /** A Zod (Standard Schema) object, which types the handler's arguments, or plain JSON Schema. */
  input?: Input;
  output?: TypedSchema | JsonSchema;
  /** A handler counts as a write unless it has `readOnlyHint: true`. */
  annotations?: ToolAnnotations;
  /** Its value becomes the result as a workflow's does. What it throws becomes a tool error. */
  handler(args: ArgumentsOf<Input>, context: HandlerContext): unknown;
}

/** Values to offer as the person types: a list, or a function of the arguments so far. */
export type Completer = string[] | ((args: TextArguments, context: HandlerContext) => string[] | Promise<string[]>);

export interface ResourceOptions extends Described, ResourceShape {
  uri: string;
  clientCache?: ClientCache;
  complete?: Record<string, Completer>;
  /** Gives text, a value to send as JSON, or `{blob}` in base64. `args` are the template's parts. */
  handler(args: TextArguments, context: HandlerContext): unknown;
}

export interface PromptOptions extends Described, PromptShape {
  complete?: Record<string, Completer>;
  /** Gives the text of one user message, or a list of `{role, content}`. */
  handler(args: TextArguments, context: HandlerContext): unknown;
}

export interface ServerOptions<Inputs = Record<string, unknown>>
  extends Pick<ServerSettings, 'name' | 'description' | 'instructions' | 'access' | 'discovery'> {
  id: string;
  clientCache?: ClientCache;
  tools?: { [Name in keyof Inputs]: ToolOptions<Inputs[Name]> };
  resources?: Record<string, ResourceOptions>;
  prompts?: Record<string, PromptOptions>;
}

/** Describes a server in code. Each handler's arguments are typed from its tool's `input`. */
export function defineServer<Inputs>(server: ServerOptions<Inputs> & AccessRules): ServerOptions {
  return server as ServerOptions;
}

export class ExplicitContent {
  readonly blocks: (ContentBlock | string)[];

  constructor(blocks: (ContentBlock | string)[]) {
    this.blocks = blocks;
  }
}

/** Returned from a tool's handler, gives explicit blocks: text, image, audio and resource. */
export const content = (...blocks: (ContentBlock | string)[]): ExplicitContent => new ExplicitContent(blocks);
