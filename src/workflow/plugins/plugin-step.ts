import { z } from 'zod';
import { PatchbayError } from '../../base/errors.ts';
import type { PlainObject } from '../../base/exact-json.ts';
import { checkShape } from '../definition/shape-problems.ts';
import type { StepContext } from '../engine/step-context.ts';
import type { Action, StepBuilder, StepKind } from '../engine/step-kind.ts';
import { compileValue } from '../expression/template.ts';
import { connectionName } from '../steps/fields.ts';
import { credentialsOf } from './credential-settings.ts';
import type { PluginStep } from './define.ts';
import { pluginFailure } from './failure.ts';
import { toJsonValue } from './json-value.ts';
import type { OpenPluginConnection } from './plugin-connection.ts';
import { refusingUnknownKeys } from './strict-settings.ts';
import { checkWritten, writtenShape } from './written-settings.ts';

const EFFECTS = ['none', 'read', 'idempotent', 'write'] as const;
export const effectSchema = z.enum(EFFECTS);

/** Fills in the interface that built-in steps have. */
export function stepKindOf(defined: PluginStep): StepKind {
  const step = { ...defined, settings: refusingUnknownKeys(defined.settings) };
  const { name, summary, output = 'What the plug-in gives.', example = '', display, connection } = step;
  const isLocal = step.effect === 'none' && !connection;
  const own = connection && {
    connection: connectionName(connection.name).describe(`A \`${connection.name}\` connection of this file.`),
  };
  return {
    name,
    summary,
    output,
    example,
    display,
    credentials: credentialsOf(step),
    settings: z.strictObject({ ...own, ...writtenShape(step.settings) }),
    reach: isLocal ? 'local' : step.reach,
    // With a connection, it is the connection that an admin shares with editors.
    needsAdmin: !isLocal && !connection,
    compile: (settings, build) => compileStep(step, settings as PlainObject, build),
  };
}

function compileStep(step: PluginStep, settings: PlainObject, build: StepBuilder): Action<PlainObject> {
  const subject = `The "${step.name}" step`;
  const { limits } = build;
  const connection =
    step.connection && build.connection(String(settings.connection), step.connection.name, ['connection']);
  /** A copy each time, so that a plug-in which changes its settings changes neither the file nor the record. */
  const ownSettings = (all: PlainObject): PlainObject => {
    const copy = toJsonValue(all, subject, limits.jsonDepth) as PlainObject;
    if (step.connection) delete copy.connection;
    return copy;
  };
  const written = ownSettings(settings);
  checkWritten(step.settings, written, build.problem);
  step.check?.(written, build.problem);
  const evaluate = compileValue(settings, build.site());

  const checked = (input: PlainObject): PlainObject =>
    checkShape(step.settings, ownSettings(input), [], (_path, message, remedy) => {
      const advice = remedy.replace(/^(Add|Change) it\.$/, 'Check what its expression gives.');
      throw new PatchbayError('expression_error', `${subject} cannot run: ${message} ${advice}`);
    }) as PlainObject;

  async function attempt(input: PlainObject, { cancellation, trace, allowance }: StepContext): Promise<unknown> {
    const log = (line: string): void => trace.log(String(line));
    try {
      const opened = connection?.get() as OpenPluginConnection | undefined;
      const client = opened && (await cancellation.race(opened.client()));
      const context = { connection: client, signal: cancellation.signal, written, limits, log };
      const given = await cancellation.race(Promise.resolve(step.run(checked(input), context)));
      const output = toJsonValue(given, subject, limits.jsonDepth);
      allowance.cover(output);
      return output;
    } catch (thrown) {
      throw cancellation.reason ?? pluginFailure(thrown, subject);
    }
  }

  const effect = typeof step.effect === 'function' ? step.effect(written) : step.effect;
  return {
    effect: effectSchema.catch('write').parse(effect),
    input(scope) {
      const input = evaluate(scope) as PlainObject;
      // Here too, so that a bad value fails before a write is announced, and in a replayed test.
      checked(input);
      return input;
    },
    run: (input, context) =>
      connection ? connection.health.observe(() => attempt(input, context)) : attempt(input, context),
    describeWrite: () => ({ what: step.name }),
  };
}
