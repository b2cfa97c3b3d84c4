import type { CallToolResult } from '@modelcontextprotocol/server';
import { PatchbayError } from '../../base/errors.ts';
import { isPlainObject, type PlainObject } from '../../base/exact-json.ts';
import { Secrets } from '../../base/secrets.ts';
import { valueAt } from '../../base/value-paths.ts';
import type { RunRecord, ShortenedValue, StepRecord } from '../../store/run-record.ts';
import type { StepKind } from '../../workflow/engine/step-kind.ts';
import { asJson, endingOf } from './compare.ts';
import type { Ending, Reply, TestCase } from './test-file.ts';

const CREDENTIAL_KEY =
  /^((set-)?cookie|(proxy-)?authorization|pass(word|wd)|(x-)?(api|client|private|secret|access|refresh|id|auth|session)[-_]?(key|token|secret)|token|secret)$/i;

/** How a tool fails without running a step, as opposed to being turned away. */
const OWN_ERRORS = ['invalid_arguments', 'expression_error', 'invalid_output'];

function refuse({ id }: RunRecord, reason: string): never {
  throw new PatchbayError('invalid_request', `Run ${id} cannot become a test. ${reason}`);
}

/** Everything in a record that a replay could need. */
export function testFromRecord(record: RunRecord, name: string | undefined, kinds: readonly StepKind[]): TestCase {
  const { status, request, server, tool, caller, error } = record;
  if (status !== 'ok' && status !== 'error')
    refuse(record, `It is ${status}, so it has no result to expect. Save a run that ended by itself.`);
  if (valueAt(request, ['method']) !== 'tools/call') refuse(record, 'Only the call of a tool can.');
  if (error?.code === 'unknown_tool') refuse(record, 'It names no tool that exists.');
  if (error && record.steps.length === 0 && !OWN_ERRORS.includes(error.code))
    refuse(record, `It was stopped before its workflow began: ${error.message}`);
  if (
    (record.version === null && !record.debug) ||
    record.steps.some(({ kind, path }) => kind !== 'confirm' && !path.startsWith('steps.'))
  )
    refuse(record, `${server}/${tool} is not a workflow in a file, so a replay would have nothing to check.`);
  if (record.stepsOmitted)
    refuse(record, 'Its record lacks the steps past limits.recordSteps. Save a call with less data.');

  const { id, name: callerName, email, groups, scopes, claims } = caller;
  const replies = outsideSteps(record.steps, kinds).map((step) => replyOf(step, record));
  return withoutCredentials({
    name,
    tool: `${server}/${tool}`,
    ...askedOf(record),
    caller: {
      id,
      name: callerName,
      email,
      groups,
      scopes: scopes.length > 0 ? scopes : undefined,
      claims: Object.keys(claims).length > 0 ? claims : undefined,
    },
    request: request as PlainObject,
    replies: replies.length > 0 ? replies : undefined,
    expect: withoutWrites(endingOf(record.result as CallToolResult)),
  });
}

/** A replay makes no writes, so its error lists none. */
function withoutWrites(ending: Ending): Ending {
  const listed =
    /^These writes (were already|may have been) made.*\n|\nThese writes (were already|may have been) made.*$/;
  return ending.error === undefined ? ending : { error: ending.error.replace(listed, '') };
}

/** The request of a call that came through `call_tool` has the tool's arguments one level down, beside its `pick`. */
function askedOf({ request, tool }: RunRecord): Pick<TestCase, 'args' | 'pick'> {
  const forwarded =
    /(^|__)call_(read_)?tool$/.test(String(valueAt(request, ['params', 'name']))) && !/call_(read_)?tool$/.test(tool);
  const args = valueAt(request, ['params', 'arguments', ...(forwarded ? ['arguments'] : [])]);
  const pick = forwarded && valueAt(request, ['params', 'arguments', 'pick']);
  return {
    args: isPlainObject(args) && Object.keys(args).length > 0 ? args : undefined,
    pick: Array.isArray(pick) && pick.length > 0 ? pick : undefined,
  };
}

/** The steps that a replay cannot work out for itself. Of a block that was retried, only the last attempt counts. */
function outsideSteps(steps: StepRecord[], kinds: readonly StepKind[]): StepRecord[] {
  const kindOf = (kind: string) => kinds.find(({ name }) => name === kind);
  const last = new Map(steps.map((step) => [`${step.path} ${step.items ?? ''}`, step]));
  const answered = [...last.values()].filter(({ id, kind, status, input, error, cached }) => {
    if (status !== 'ok' && status !== 'error') return false;
    const { reach, blocks } = kindOf(kind) ?? {};
    // With no input, the step's own expressions failed, and they will again.
    if (reach !== 'local') return input !== null;
    return (cached && blocks) || (blocks?.atomic && error?.step === id);
  });
  const blocks = answered.filter(({ kind }) => kindOf(kind)?.blocks);
  const isInside = (step: StepRecord, block: StepRecord): boolean =>
    step.path.startsWith(`${block.path}.`) && (block.items ?? []).every((item, at) => step.items?.[at] === item);
  return answered.filter((step) => !blocks.some((block) => isInside(step, block)));
}

function replyOf({ id, items, input, output, error }: StepRecord, record: RunRecord): Reply {
  for (const value of [input, output]) {
    const limit = (value as Partial<ShortenedValue> | null)?.$shortened?.limit;
    if (!limit) continue;
    refuse(
      record,
      `Its record has only part of a value of step "${id}", which was past limits.${limit}. ` +
        `Save a call with less data, or raise limits.${limit} in patchbay.yaml and call again.`,
    );
  }
  const ending = error ? { error: { ...error, step: error.step === id ? undefined : error.step } } : { reply: output };
  return { step: id, items, request: input, ...ending };
}

/** A record hides the secrets of .env. A test is committed, so it also hides those that a caller or an upstream sent. */
function withoutCredentials(test: TestCase): TestCase {
  const secrets = new Secrets();
  const whole = asJson(test) as TestCase;
  mapTexts(whole, (text, key) => {
    if (!CREDENTIAL_KEY.test(key) || /\[(secret|sensitive)/.test(text)) return text;
    const pairs = /^set-/i.test(key) ? text.split(';', 1) : text.split(';');
    const parts = /cookie$/i.test(key) ? pairs.map((pair) => pair.slice(pair.indexOf('=') + 1)) : [text];
    // Hiding a short word wherever it occurs would garble the rest.
    for (const part of parts) if (part.length >= 6) secrets.add(part.replace(/^(Bearer|Basic) /i, ''));
    return text;
  });
  const { tool, replies, ...values } = whole;
  const mask = <Value>(value: Value): Value => mapTexts(value, (text) => secrets.mask(text)) as Value;
  const { name, expect, ...call } = mask(values);
  return { name, tool, ...call, replies: replies?.map((reply) => ({ ...mask(reply), step: reply.step })), expect };
}

/** `change` gets each text with the nearest key above it. */
function mapTexts(value: unknown, change: (text: string, key: string) => string, key = ''): unknown {
  if (typeof value === 'string') return change(value, key);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change, key));
  if (!isPlainObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, mapTexts(inner, change, name)]));
}
