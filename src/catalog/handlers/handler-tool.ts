import type { StandardSchemaV1 } from '@standard-schema/spec';
import { messageOf, PatchbayError } from '../../base/errors.ts';
import type { PlainObject } from '../../base/exact-json.ts';
import { withNumbersAsText } from '../../base/exact-json.ts';
import { checkHeaderArguments } from '../../workflow/definition/header-arguments.ts';
import type { Effect } from '../../workflow/engine/step-kind.ts';
import { argumentChecker, invalidArguments } from '../../workflow/json-schema/schema-validator.ts';
import type { OperationContext, Tool } from '../../workflow/tools/operation.ts';
import { singleStep } from '../../workflow/tools/single-step.ts';
import { contentBlocks, outputTest, resultMaker } from '../../workflow/tools/tool-result.ts';
import { withConfirmAndTask } from '../waiting-tools.ts';
import { toolListing } from '../workflow-tool.ts';
import { ExplicitContent, type JsonSchema, type ToolOptions, type TypedSchema } from './define-server.ts';
import { HandlerContext } from './handler-context.ts';

type Handler = (args: never, context: HandlerContext) => unknown;

export function asStep(effect: Effect, handler: Handler): (args: unknown, run: OperationContext) => Promise<unknown> {
  return singleStep(
    'handler',
    effect,
    async (args: unknown, step, run) => {
      try {
        // A handler that ignores its signal must not keep the caller waiting.
        const value = handler(args as never, new HandlerContext(step, run));
        return value instanceof Promise ? await step.cancellation.race(value) : value;
      } catch (error) {
        throw error instanceof PatchbayError ? error : new PatchbayError('failed', messageOf(error), { cause: error });
      }
    },
    {},
    { unkept: true },
  );
}

export function handlerTool(key: string, name: string, options: ToolOptions, refuse: (message: string) => never): Tool {
  const input = jsonSchemaOf(options.input as TypedSchema | JsonSchema | undefined, 'input');
  if (input && input.type !== 'object') refuse(`the input of "${key}" must be the schema of an object.`);
  const output = jsonSchemaOf(options.output, 'output');
  const makeResult = resultMaker(output);
  const { readOnlyHint, idempotentHint } = options.annotations ?? {};
  const step = asStep(readOnlyHint ? 'read' : idempotentHint ? 'idempotent' : 'write', options.handler);
  checkHeaderArguments(input, [], (_path, message, remedy) => refuse(`in the input of "${key}": ${message} ${remedy}`));
  const check = isTyped(options.input) ? typedChecker(name, options.input) : plainChecker(name, input ?? {});
  const tool: Tool = {
    key,
    name,
    settings: options,
    listing: toolListing(key, name, { ...options, input, output }),
    usesClient: true,
    check: (args) => check(withNumbersAsText(args).value),
    fitsOutput: outputTest(output),
    async run(args, run) {
      const value = await step(args, run);
      if (value instanceof ExplicitContent) return { content: await contentBlocks(value.blocks) };
      // The schema describes JSON, so it is the JSON that must fit: a Date, for one, becomes text.
      return makeResult(output ? JSON.parse(JSON.stringify(value)) : value);
    },
  };
  return withConfirmAndTask(tool, options);
}

const isTyped = (schema: unknown): schema is TypedSchema => !!schema && '~standard' in Object(schema);

function jsonSchemaOf(schema: TypedSchema | JsonSchema | undefined, side: 'input' | 'output'): JsonSchema | undefined {
  return isTyped(schema) ? schema['~standard'].jsonSchema[side]({ target: 'draft-2020-12' }) : schema;
}

/** A handler gets a long number as text, so one is refused where its schema promises the handler a number. */
function plainChecker(tool: string, schema: JsonSchema): (args: PlainObject) => PlainObject {
  const check = argumentChecker(tool, schema);
  return (given) => {
    const args = check(given);
    if (args === given || withNumbersAsText(args).value === args) return args;
    throw invalidArguments(tool, ['a number has more digits than this tool can take']);
  };
}

function typedChecker(tool: string, schema: TypedSchema): (args: PlainObject) => PlainObject | Promise<PlainObject> {
  const settle = (result: StandardSchemaV1.Result<unknown>): PlainObject => {
    if (!result.issues) return result.value as PlainObject;
    const fieldOf = ({ path = [] }: StandardSchemaV1.Issue): string =>
      path.map((part) => String(typeof part === 'object' ? part.key : part)).join('.');
    throw invalidArguments(
      tool,
      result.issues
        .slice(0, 20)
        .map((issue) => (fieldOf(issue) ? `"${fieldOf(issue)}": ${issue.message}` : issue.message)),
    );
  };
  return (args) => {
    const result = schema['~standard'].validate(args);
    return result instanceof Promise ? result.then(settle) : settle(result);
  };
}
