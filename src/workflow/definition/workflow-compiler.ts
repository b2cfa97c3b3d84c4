import { isPlainObject, type PlainObject } from '../../base/exact-json.ts';
import type { Limits } from '../../base/limits.ts';
import { suggestName } from '../../base/nearest-name.ts';
import type { Path } from '../../base/source-place.ts';
import type { Connection } from '../connections/connection.ts';
import { DEFAULT_RETRY } from '../engine/retry.ts';
import type { Action, Block, RetryPolicy, Step, StepBuilder, StepKind, StepSource } from '../engine/step-kind.ts';
import { compileCondition } from '../expression/template.ts';
import type { TemplateSite } from '../expression/types.ts';
import { checkShape } from './shape-problems.ts';
import { type CommonStepSettings, commonStepSettings } from './step-schema.ts';
import { Visibility } from './visibility.ts';
import type { YamlFile } from './yaml-file.ts';

export interface LoadingFile {
  file: YamlFile;
  limits: Limits;
  stepKinds: ReadonlyMap<string, StepKind>;
  connections: ReadonlyMap<string, Connection | undefined>;
}

/** One place that spells out a member of `args` or `caller`. */
export interface Read {
  name: 'args' | 'caller';
  member: string;
  path: Path;
}

/** Where a step stands. */
interface Position {
  visible: Visibility;
  /** The kind of an atomic block around it. */
  atomic?: string;
}

const RUN_NAMES = ['args', 'steps', 'request', 'caller'];

/** Turns one workflow's steps into something that the engine runs, reporting every fault with its place. */
export class WorkflowCompiler {
  /** Every step, nested ones included. */
  readonly steps: Step[] = [];
  readonly calls: { reference: string; path: Path }[] = [];
  readonly reads: Read[] = [];
  needsSandbox = false;
  readonly #loading: LoadingFile;
  readonly #root: Path;
  readonly #position: Position = { visible: new Visibility() };
  #stepsRead = 0;

  constructor(loading: LoadingFile, root: Path) {
    this.#loading = loading;
    this.#root = root;
  }

  topLevel(steps: unknown[]): Block {
    return this.#block(steps, [...this.#root, 'steps'], this.#position);
  }

  /** A place that is evaluated after the steps, such as `result`. */
  siteAfterSteps(key: string): TemplateSite {
    return this.#site([...this.#root, key], this.#position);
  }

  #block(steps: unknown[], path: Path, position: Position): Block {
    return steps.flatMap((raw, index) => this.#step(raw, [...path, index], position) ?? []);
  }

  #step(raw: unknown, path: Path, position: Position): Step | undefined {
    const { file } = this.#loading;
    if (!isPlainObject(raw)) {
      file.report(path, 'A step must be a map with one kind key.', 'Write it like "- set: …" or "- http: …".');
      return undefined;
    }
    const number = ++this.#stepsRead;
    const kind = this.#kindOf(raw, path, position);
    const common = file.check(commonStepSettings, raw, path) ?? {};
    const condition = 'if' in raw ? compileCondition(raw.if, this.#site([...path, 'if'], position)) : undefined;
    const stepsBefore = this.steps.length;
    const compiled = kind && this.#compile(kind, raw[kind.name], [...path, kind.name], position);
    if (typeof raw.id === 'string' && !position.visible.declare(raw.id, undefined))
      this.#reportTaken(raw.id, [...path, 'id']);
    if (!compiled) return undefined;
    const { action, source } = compiled;
    this.#applyMarks(action, common, source, path);
    const { cache } = common;
    const step: Step = {
      id: common.id ?? `${kind.name}#${number}`,
      named: common.id !== undefined,
      kind: kind.name,
      source,
      path: path.slice(this.#root.length).join('.'),
      action,
      nests: this.steps.length > stepsBefore,
      condition,
      timeoutMs: common.timeout,
      retry: retryPolicy(common.retry, action),
      cache:
        typeof cache === 'number'
          ? { forMs: cache, shared: false }
          : cache && { forMs: cache.for, shared: !!cache.shared },
      continueOnError: common.onError === 'continue',
    };
    this.steps.push(step);
    if (action.gate && step.continueOnError) {
      const remedy = `Remove "onError". To go on after a no, write "onDecline: continue" under ${kind.name}.`;
      file.report([...path, 'onError'], 'A question that fails must not count as a yes.', remedy);
    }
    if (step.cache) this.#checkCacheable(step, path, position);
    return step;
  }

  #kindOf(raw: PlainObject, path: Path, position: Position): StepKind | undefined {
    const { report } = this.#loading.file;
    const { stepKinds } = this.#loading;
    const stepKeys = [...stepKinds.keys(), ...Object.keys(commonStepSettings.shape)];
    const keys = Object.keys(raw);
    const unknown = keys.filter((key) => !stepKeys.includes(key));
    const [name, second] = keys.filter((key) => stepKinds.has(key));
    for (const key of unknown) {
      const remedy = suggestName(key, name ? Object.keys(commonStepSettings.shape) : stepKeys);
      report([...path, key], `Unknown key "${key}".`, name ? `${remedy} The settings of ${name} go under it.` : remedy);
    }
    if (second)
      report([...path, second], `A step has one kind, but this has "${name}" too.`, 'Start a new step with "- ".');
    if (!name && unknown.length === 0)
      report(path, 'This step has no kind.', `Add one of: ${[...stepKinds.keys()].join(', ')}.`);
    const kind = stepKinds.get(name ?? '');
    if (kind?.waits && position.atomic) {
      const remedy = `Move it before or after the ${position.atomic}.`;
      report([...path, kind.name], `"${name}" cannot be inside a ${position.atomic}.`, remedy);
    }
    return kind;
  }

  #compile(
    kind: StepKind,
    raw: unknown,
    path: Path,
    position: Position,
  ): { action: Action; source: StepSource } | undefined {
    const { file, limits } = this.#loading;
    const problemsBefore = file.problems.length;
    const settings = checkShape(kind.settings, raw, path, (place, message, remedy) => {
      const key = String(place.at(-1));
      const misplaced =
        place.length === path.length + 1 &&
        message.startsWith('Unknown key') &&
        Object.hasOwn(commonStepSettings.shape, key);
      file.report(
        place,
        message,
        misplaced ? `It is a setting of the step: put it beside "${kind.name}", not under it.` : remedy,
      );
    });
    if (file.problems.length > problemsBefore) return undefined;
    const { variable, exclusive, atomic } = kind.blocks ?? {};
    const connections: Connection[] = [];
    const tools: string[] = [];
    const branches: Visibility[] = [];
    const branchPaths: Path[] = [];
    const builder: StepBuilder = {
      limits,
      site: (...place) => this.#site([...path, ...place], position),
      problem: (place, message, remedy) => file.report([...path, ...place], message, remedy),
      connection: (name, type, place) => {
        const connection = this.#connection(name, type, [...path, ...place]);
        connections.push(connection);
        return connection;
      },
      callsTool: (reference, place) => {
        tools.push(reference);
        this.calls.push({ reference, path: [...path, ...place] });
      },
      block: (steps, place) => {
        const visible = position.visible.branch(variable ? [Object(settings)[variable], undefined] : undefined);
        branches.push(visible);
        branchPaths.push([...path, ...place]);
        return this.#block(steps, [...path, ...place], { visible, atomic: atomic ? kind.name : position.atomic });
      },
    };
    const action = kind.compile(settings, builder);
    // A kind in plain JavaScript can leave it out.
    action.effect ??= 'write';
    const shared = position.visible.join(branches);
    for (const { id, branch } of exclusive ? [] : shared) this.#reportTaken(id, branchPaths[branch] ?? path);
    return { action, source: { kind, path, settings, connections, tools } };
  }

  #reportTaken(id: string, path: Path): void {
    this.#loading.file.report(path, `Another step already has the id "${id}".`, 'Rename one of them.');
  }

  #applyMarks(action: Action, { readOnly, idempotent }: CommonStepSettings, source: StepSource, path: Path): void {
    if (action.effect !== 'write') return;
    if (readOnly && Object(source.settings).write === true) {
      this.#loading.file.report([...path, 'readOnly'], 'This step also says "write: true".', 'Remove one of the two.');
    }
    if (readOnly) action.effect = 'read';
    else if (idempotent) action.effect = 'idempotent';
  }

  #checkCacheable(step: Step, path: Path, position: Position): void {
    const within = this.steps.filter((other) => other === step || other.path.startsWith(`${step.path}.`));
    const report = (message: string, remedy: string): void =>
      this.#loading.file.report([...path, 'cache'], message, remedy);
    if (within.some(({ action }) => action.gate || action.effect === 'write' || action.effect === 'idempotent')) {
      report(
        'A write or a question cannot be cached: it would be skipped.',
        'Remove "cache", or mark a read with "readOnly: true".',
      );
    } else if (position.atomic) {
      report(`A step in a ${position.atomic} cannot be cached: what it read may be rolled back.`, 'Remove "cache".');
    } else if (within.length > 1) {
      report('A block cannot be cached as a whole.', 'Put "cache" on the steps inside it.');
    }
  }

  #connection<Type extends string>(name: string, type: Type, path: Path): Connection<Type> {
    const { connections, file } = this.#loading;
    const connection = connections.get(name);
    if (!connections.has(name)) {
      const remedy = suggestName(name, connections.keys()) || 'Add it under "connections" at the top of the file.';
      file.report(path, `There is no connection "${name}".`, remedy);
    } else if (connection && connection.kind.type !== type) {
      file.report(path, `"${name}" is a ${connection.kind.key} connection.`, `Name one that a ${type} step can use.`);
    }
    return connection as Connection<Type>;
  }

  #site(path: Path, position: Position): TemplateSite {
    const { file, limits } = this.#loading;
    return {
      path,
      names: new Set([...RUN_NAMES, ...position.visible.variables.keys()]),
      limits,
      report: file.report,
      onReference: (name, id, place) => {
        if (name === 'args' || name === 'caller') this.reads.push({ name, member: id, path: place });
        if (name !== 'steps' || position.visible.steps.has(id)) return;
        const remedy = suggestName(id, position.visible.steps.keys()) || `Give an earlier step "id: ${id}".`;
        file.report(place, `No step with the id "${id}" comes before this.`, remedy);
      },
      onSandboxNeeded: () => {
        this.needsSandbox = true;
      },
    };
  }
}

/** A block has no retries unless it asks for them: the steps inside have their own. */
function retryPolicy(retry: CommonStepSettings['retry'], action: Action): RetryPolicy | undefined {
  if (retry === undefined) return action.effect !== 'none' || action.unit ? DEFAULT_RETRY : undefined;
  if (typeof retry === 'boolean') return retry ? DEFAULT_RETRY : undefined;
  if (typeof retry === 'number') return { ...DEFAULT_RETRY, times: retry };
  return { times: retry.times ?? DEFAULT_RETRY.times, delayMs: retry.delay ?? DEFAULT_RETRY.delayMs };
}
