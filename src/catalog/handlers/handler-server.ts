import type { z } from 'zod';
import { PatchbayError } from '../../base/errors.ts';
import { safeNames } from '../../base/safe-names.ts';
import { SERVER_ID } from '../../base/server-id.ts';
import { clientCache, serverSchema } from '../../workflow/definition/server-schema.ts';
import { checkShape } from '../../workflow/definition/shape-problems.ts';
import { type Computed, completionOf, computedPrompt, computedResource } from '../documents.ts';
import { LiveServer } from '../live-server.ts';
import type { PromptOptions, ResourceOptions, ServerOptions } from './define-server.ts';

import { asStep, handlerTool } from './handler-tool.ts';

/** A server whose tools are functions. They run as steps, so they have the same validation, rights and records. */
export function handlerServer({ id, tools = {}, resources = {}, prompts = {}, ...top }: ServerOptions): LiveServer {
  const refuse = (message: string): never => {
    throw new PatchbayError('invalid_definition', `The server "${id}" cannot be defined: ${message}`);
  };
  if (!SERVER_ID.test(id)) refuse('an id is up to 24 of a-z, 0-9 and "-".');
  const checked = <Shape>(schema: z.ZodType<Shape>, value: unknown): Shape | undefined =>
    checkShape(schema, value, [], (_path, message, remedy) => refuse(`${message} ${remedy}`));
  const settings = checked(serverSchema, top) ?? {};
  const provider = {
    tools: named(tools, (key, name, tool) => handlerTool(key, name, tool, refuse)),
    resources: named(resources, (key, name, resource) => {
      const cache = checked(clientCache.optional(), resource.clientCache);
      return computedResource({
        ...computed('resources', key, name, resource),
        settings: Object.assign({}, resource, { clientCache: cache }),
      });
    }),
    prompts: named(prompts, (key, name, prompt) => computedPrompt(computed('prompts', key, name, prompt))),
  };
  return new LiveServer({ id, settings, providers: [provider] });
}

function named<Options, Made>(
  entries: Record<string, Options>,
  make: (key: string, name: string, options: Options) => Made,
): Made[] {
  const names = safeNames(Object.keys(entries));
  return Object.entries(entries).map(([key, options], index) => make(key, names[index] ?? key, options));
}

function computed<Options extends ResourceOptions | PromptOptions>(
  kind: string,
  key: string,
  name: string,
  options: Options,
): Computed<Options> {
  return {
    key,
    name,
    settings: options,
    compute: asStep('read', options.handler),
    completion(argument) {
      const source =
        options.complete && Object.hasOwn(options.complete, argument) ? options.complete[argument] : undefined;
      return (
        source && completionOf(`${kind}/${name}`, argument, Array.isArray(source) ? source : asStep('read', source))
      );
    },
  };
}
