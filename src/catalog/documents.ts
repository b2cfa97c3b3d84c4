import { unescape as percentDecode } from 'node:querystring';
import { type PromptMessage, type ReadResourceResult, UriTemplate } from '@modelcontextprotocol/server';
import { PatchbayError } from '../base/errors.ts';
import { isPlainObject, type PlainObject } from '../base/exact-json.ts';
import { invalidArguments } from '../workflow/json-schema/schema-validator.ts';
import type { Operation, OperationContext, Prompt, ResourceSource } from '../workflow/tools/operation.ts';
import { asText, contentBlocks } from '../workflow/tools/tool-result.ts';

type Compute = (args: PlainObject, run: OperationContext) => unknown;

export interface Described {
  title?: string;
  description?: string;
}

/** A resource or a prompt whose value comes from steps, or from a handler in code. */
export interface Computed<Settings> {
  key: string;
  name: string;
  settings: Settings & Described;
  compute: Compute;
  completion(argument: string): Operation<string[]> | undefined;
}

export interface PromptShape {
  arguments?: Record<string, { description?: string; required?: boolean }>;
}

export interface ResourceShape {
  uri?: string;
  mimeType?: string;
}

export function computedPrompt({ key, name, settings, compute, completion }: Computed<PromptShape>): Prompt {
  const { title = key === name ? undefined : key, description } = settings;
  const listed = Object.entries(settings.arguments ?? {}).map(([argument, about]) => ({
    name: argument,
    description: about.description,
    required: about.required ?? false,
  }));
  return {
    key,
    name,
    settings,
    completion,
    listing: { name, title, description, arguments: listed },
    check(args) {
      const missing = listed.filter((argument) => argument.required && !Object.hasOwn(args, argument.name));
      if (missing.length > 0)
        throw invalidArguments(
          name,
          missing.map((argument) => `"${argument.name}" is required`),
        );
      return args;
    },
    run: async (args, run) => ({ description, messages: await messagesOf(await compute(args, run)) }),
  };
}

/** A list of `{role, content}` is the messages; any other value is the text of one message from the user. */
async function messagesOf(value: unknown): Promise<PromptMessage[]> {
  const isMessage = (item: unknown): item is PlainObject => isPlainObject(item) && 'content' in item;
  const given =
    Array.isArray(value) && value.length > 0 && value.every(isMessage) ? value : [{ content: asText(value) }];
  const messages: PromptMessage[] = [];
  for (const { role = 'user', content } of given as PlainObject[]) {
    if (role !== 'user' && role !== 'assistant') {
      throw new PatchbayError(
        'invalid_output',
        `A prompt's message cannot have the role "${role}". Use "user" or "assistant".`,
      );
    }
    for (const block of await contentBlocks(content)) messages.push({ role, content: block });
  }
  return messages;
}

export function computedResource({
  key,
  name,
  settings,
  compute,
  completion,
}: Computed<ResourceShape>): ResourceSource {
  const { uri: address = '', title = key === name ? undefined : key, description, mimeType } = settings;
  const template = UriTemplate.isTemplate(address) ? new UriTemplate(address) : undefined;
  const about = { name, title, description, mimeType };
  return {
    key,
    name,
    settings,
    list: async () => (template ? [] : [{ ...about, uri: address }]),
    templates: async () => (template ? [{ ...about, uriTemplate: address }] : []),
    completion: (asked, argument) => (asked === address ? completion(argument) : undefined),
    async match(uri) {
      const parts = template ? template.match(uri) : uri === address && {};
      if (!parts) return undefined;
      const decode = (part: string | string[]) =>
        Array.isArray(part) ? part.map((item) => percentDecode(item)) : percentDecode(part);
      const args = Object.fromEntries(
        Object.entries<string | string[]>(parts).map(([part, text]) => [part, decode(text)]),
      );
      return { args, read: { name, run: async (given, run) => contentsOf(uri, mimeType, await compute(given, run)) } };
    },
  };
}

function contentsOf(uri: string, mimeType: string | undefined, value: unknown): ReadResourceResult {
  if (isPlainObject(value) && typeof value.blob === 'string') {
    const type = typeof value.mimeType === 'string' ? value.mimeType : mimeType;
    return { contents: [{ uri, mimeType: type ?? 'application/octet-stream', blob: value.blob }] };
  }
  return {
    contents: [
      {
        uri,
        mimeType: mimeType ?? (typeof value === 'string' ? 'text/plain' : 'application/json'),
        text: asText(value),
      },
    ],
  };
}

/** Fixed values are filtered by what has been typed. Computed ones are not: whatever computes them sees that text. */
export function completionOf(owner: string, argument: string, source: string[] | Compute): Operation<string[]> {
  return {
    name: `${owner}/${argument}`,
    async run(args, run) {
      const typed = String(args[argument]).toLowerCase();
      if (Array.isArray(source)) return source.filter((value) => value.toLowerCase().startsWith(typed));
      // A row of a query stands for its first column.
      const values = [(await source(args, run)) ?? []].flat();
      return values.map((value) => asText(isPlainObject(value) ? Object.values(value)[0] : value));
    },
  };
}
