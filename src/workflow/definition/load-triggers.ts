import { PatchbayError } from '../../base/errors.ts';
import { isPlainObject, type PlainObject } from '../../base/exact-json.ts';
import { suggestName } from '../../base/nearest-name.ts';
import type { Path } from '../../base/source-place.ts';
import { compileCondition, compileText, compileValue, hasExpression, loadSandbox } from '../expression/template.ts';
import type { TemplateSite } from '../expression/types.ts';
import { compileEnvSettings, type EnvSettings } from './env-settings.ts';
import type { ToolDefinition } from './load-tool.ts';
import type { Schedule } from './schedule.ts';
import type { Surroundings } from './surroundings.ts';
import { TRIGGER_KINDS, type TriggerKind, triggerKindsIn } from './trigger-kinds.ts';
import { HEADER_NAME, type HmacSettings, hmacSchema, type TriggerSettings, triggerSchema } from './trigger-schema.ts';
import type { YamlFile } from './yaml-file.ts';

/** An entry under `triggers`. Its functions throw when an expression fails. */
export interface TriggerDefinition {
  name: string;
  path: Path;
  kind: TriggerKind;
  settings: TriggerSettings;
  /** The name under which its tool is published. */
  tool: string;
  schedule: Schedule | undefined;
  hmac: EnvSettings<HmacSettings> | undefined;
  /** A delivery's id, when the file gives an expression for it. */
  deliveryId: ((event: PlainObject) => string) | undefined;
  /** `undefined` when `if` says not to run. */
  argsFor(event: PlainObject): PlainObject | undefined;
}

interface FileParts {
  file: YamlFile;
  /** The keys under `tools`, with the definitions of those that load. */
  toolKeys: string[];
  tools: ToolDefinition[];
  /** It has a service, whose tools are known only once that runs. */
  hosts: boolean;
}

const NAME = /^[\p{L}\p{N}_-]{1,64}$/u;
const ONLY_EVENT = new Set(['event']);

export async function loadTriggers(
  entries: Record<string, PlainObject>,
  parts: FileParts,
  surroundings: Surroundings,
): Promise<TriggerDefinition[]> {
  const triggers: TriggerDefinition[] = [];
  for (const [name, raw] of Object.entries(entries)) {
    const trigger = await loadTrigger(name, raw, parts, surroundings);
    if (trigger) triggers.push(trigger);
  }
  warnOfUnheard(triggers, parts);
  warnOfPersonal(triggers, parts);
  return triggers;
}

/** A file that only sends alerts has no events of its own. */
function warnOfUnheard(triggers: TriggerDefinition[], { file, tools, hosts }: FileParts): void {
  const hasOwnWork = tools.some(({ name }) => !triggers.some(({ kind, tool }) => kind === 'on' && tool === name));
  for (const { name, path, settings } of triggers) {
    if (!settings.on || settings.servers || hosts || (hasOwnWork && settings.on !== 'service.down')) continue;
    const cause = `The trigger "${name}" hears only this server, which has nothing else that gives ${settings.on}.`;
    file.problems.push(file.problemAt('warning', [...path, 'on'], cause, 'To hear every server, add servers: ["*"].'));
  }
}

function warnOfPersonal(triggers: TriggerDefinition[], { file, tools }: FileParts): void {
  for (const { name, path, tool } of triggers) {
    const steps = tools.find((own) => own.name === tool)?.workflow.steps ?? [];
    const personal = steps.flatMap((step) => step.source?.connections ?? []).find(({ isPersonal }) => isPersonal);
    if (!personal) continue;
    const cause = `The tool "${tool}" uses each caller's own account at "${personal.name}", and the trigger "${name}" has none.`;
    const remedy = 'Give the trigger a tool whose connection has a shared credential.';
    file.problems.push(file.problemAt('warning', [...path, 'tool'], cause, remedy));
  }
}

async function loadTrigger(
  name: string,
  raw: PlainObject,
  parts: FileParts,
  surroundings: Surroundings,
): Promise<TriggerDefinition | undefined> {
  const { file } = parts;
  const path = ['triggers', name];
  if (!NAME.test(name)) file.report(path, `"${name}" cannot name a trigger.`, 'Use up to 64 letters, digits, _ and -.');
  const settings = file.check(triggerSchema, raw, path);
  const kind = settings && kindOf(raw, path, file);
  if (!settings || !kind) return undefined;

  let needsSandbox = false;
  const site = (...place: Path): TemplateSite => ({
    path: [...path, ...place],
    names: ONLY_EVENT,
    limits: surroundings.limits,
    report: file.report,
    onReference: () => {},
    onSandboxNeeded: () => {
      needsSandbox = true;
    },
  });
  const applies = settings.if === undefined ? () => true : compileCondition(settings.if, site('if'));
  const args = compileValue(raw.args ?? {}, site('args'));
  const { hmac, id } = typeof settings.webhook === 'object' ? settings.webhook : {};
  const deliveryId = id && hasExpression(id) ? compileText(id, site('webhook', 'id')) : undefined;
  if (id !== undefined && !deliveryId && !HEADER_NAME.test(id)) {
    const remedy = 'Write one such as X-GitHub-Delivery, or ${{ event.body.id }}.';
    file.report([...path, 'webhook', 'id'], `"${id}" is neither a header's name nor an expression.`, remedy);
  }
  if (needsSandbox) await loadSandbox(surroundings.limits);
  return {
    name,
    path,
    kind,
    settings,
    tool: toolOf(settings, path, parts),
    schedule: await scheduleOf(settings, path, file),
    hmac: hmac && (await compileEnvSettings(hmacSchema, hmac, [...path, 'webhook', 'hmac'], file, surroundings)),
    deliveryId: deliveryId && ((event) => deliveryId({ event })),
    argsFor(event) {
      if (!applies({ event })) return undefined;
      const value = args({ event });
      if (isPlainObject(value)) return value;
      throw new PatchbayError('expression_error', `The "args" of the trigger "${name}" must give an object.`);
    },
  };
}

function kindOf(raw: PlainObject, path: Path, file: YamlFile): TriggerKind | undefined {
  const [kind, second] = triggerKindsIn(raw);
  if (!kind || second) {
    const remedy = 'Give it exactly one of "schedule", "webhook" and "on".';
    file.report(second ? [...path, second] : path, `The trigger "${path[1]}" needs one thing that starts it.`, remedy);
    return undefined;
  }
  for (const [other, keys] of Object.entries(TRIGGER_KINDS)) {
    for (const key of other === kind ? [] : keys)
      if (key in raw) file.report([...path, key], `"${key}" is only for a trigger with "${other}".`, 'Remove it.');
  }
  return kind;
}

function toolOf({ tool, args = {} }: TriggerSettings, path: Path, { file, toolKeys, tools, hosts }: FileParts): string {
  const own = tools.find(({ key }) => key === tool) ?? tools.find(({ name }) => name === tool);
  if (!own && !hosts && !toolKeys.includes(tool)) {
    const remedy = `${suggestName(tool, toolKeys)} To run another server's tool, add one here with a "call" step.`;
    file.report([...path, 'tool'], `This file has no tool "${tool}".`, remedy.trimStart());
  }
  // Nobody is there to read a refusal when the trigger fires.
  const { required, properties } = own?.settings.input ?? {};
  const isSpeltOut = isPlainObject(args) && !hasExpression(Object.keys(args));
  for (const name of isSpeltOut && Array.isArray(required) ? required : []) {
    if (Object.hasOwn(args as PlainObject, name) || Object(properties)[name]?.default !== undefined) continue;
    file.report([...path, 'args'], `The tool "${tool}" needs the argument "${name}".`, 'Add it under "args".');
  }
  return own?.name ?? tool;
}

async function scheduleOf(settings: TriggerSettings, path: Path, file: YamlFile): Promise<Schedule | undefined> {
  if (settings.schedule === undefined) return undefined;
  const { Schedule } = await import('./schedule.ts');
  const read = Schedule.read(settings.schedule, settings.timezone);
  if (read instanceof Schedule) return read;
  file.report([...path, read.key], read.message, read.remedy);
  return undefined;
}
