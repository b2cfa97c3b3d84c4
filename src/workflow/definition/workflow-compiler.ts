import type { Limits } from '../../base/limits.ts';
import { suggestName } from '../../base/nearest-name.ts';
import { isPlainObject, type PlainObject } from '../../base/plain-object.ts';
import type { Path } from '../../base/source-place.ts';
import type { Connection } from '../connections/connection.ts';
import { DEFAULT_RETRY } from '../engine/retry.ts';
import type { Action, Block, RetryPolicy, Step, StepBuilder, StepKind } from '../engine/step-kind.ts';
import { compileCondition } from '../expression/template.ts';
import type { TemplateSite } from '../expression/types.ts';
import { checkShape } from './shape-problems.ts';
import { type CommonStepSettings, commonStepSettings } from './step-schema.ts';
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

/** What a step can see from where it stands. */
interface Sight {
  names: ReadonlySet<string>;
  ids: Set<string>;
  inside: readonly string[];
}

const RUN_NAMES = new Set(['args', 'steps', 'request', 'caller']);
/** These would hold a transaction open for long, or share its one connection. */
const NOT_IN_TRANSACTION = new Set(['ask', 'sample', 'wait', 'parallel']);

/** Turns one workflow's steps into something that the engine runs, reporting every fault with its place. */
export class WorkflowCompiler {
  /** Every step, nested ones included. */
  readonly steps: Step[] = [];
  readonly calls: { reference: string; path: Path }[] = [];
  readonly reads: Read[] = [];
  needsSandbox = false;
  readonly #loading: LoadingFile;
  readonly #root: Path;
  readonly #sight: Sight = { names: RUN_NAMES, ids: new Set(), inside: [] };
  #stepsRead = 0;

  constructor(loading: LoadingFile, root: Path) {
    this.#loading = loading;
    this.#root = root;
  }

  topLevel(steps: unknown[]): Block {
    return this.#block(steps, [...this.#root, 'steps'], this.#sight);
  }

  /** A place that is evaluated after the steps, such as `result`. */
  siteAfterSteps(key: string): TemplateSite {
    return this.#site([...this.#root, key], this.#sight);
  }

  #block(steps: unknown[], path: Path, sight: Sight): Block {
    return steps.flatMap((raw, index) => this.#step(raw, [...path, index], sight) ?? []);
  }

  #step(raw: unknown, path: Path, sight: Sight): Step | undefined {
    const { file } = this.#loading;
    if (!isPlainObject(raw)) {
      file.report(path, 'A step must be a map with one kind key.', 'Write it like "- set: …" or "- http: …".');
      return undefined;
    }
    const position = ++this.#stepsRead;
    const kind = this.#kindOf(raw, path, sight);
    const common = file.check(commonStepSettings, raw, path) ?? {};
    const condition = 'if' in raw ? compileCondition(raw.if, this.#site([...path, 'if'], sight)) : undefined;
    const stepsBefore = this.steps.length;
    const action = kind && this.#action(kind, raw[kind.name], [...path, kind.name], sight);
    if (typeof raw.id === 'string') this.#declare(raw.id, [...path, 'id'], sight.ids);
    if (!kind || !action) return undefined;
    this.#applyMarks(action, common, kind, path);
    const { cache } = common;
    const step: Step = {
      id: common.id ?? `${kind.name}#${position}`,
      named: common.id !== undefined,
      kind: kind.name,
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
      const remedy = 'Remove "onError". To go on after a no, write "onDecline: continue" under ask.';
      file.report([...path, 'onError'], 'A question that fails must not count as a yes.', remedy);
    }
    if (step.cache) this.#checkCacheable(step, path, sight);
    return step;
  }

  #kindOf(raw: PlainObject, path: Path, sight: Sight): StepKind | undefined {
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
    if (name && NOT_IN_TRANSACTION.has(name) && sight.inside.includes('transaction')) {
      report([...path, name], `"${name}" cannot be inside a transaction.`, 'Move it before or after the transaction.');
    }
    return stepKinds.get(name ?? '');
  }

  #action(kind: StepKind, raw: unknown, path: Path, sight: Sight): Action | undefined {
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
    const nestedIds = new Set<string>();
    const builder: StepBuilder = {
      limits,
      readOnly: false,
      site: (...place) => this.#site([...path, ...place], sight),
      problem: (place, message, remedy) => file.report([...path, ...place], message, remedy),
      connection: (name, type, place) => this.#connection(name, type, [...path, ...place]),
      callsTool: (reference, place) => this.calls.push({ reference, path: [...path, ...place] }),
      block: (steps, place) => {
        const variables = kind.blocks?.variable ? [Object(settings)[kind.blocks.variable]] : undefined;
        // A branch sees the steps before its block, but not those of other branches, which may not have run.
        const names = variables ? new Set([...sight.names, ...variables]) : sight.names;
        const inner = { names, ids: new Set(sight.ids), inside: [...sight.inside, kind.name] };
        const block = this.#block(steps, [...path, ...place], inner);
        for (const id of variables ? [] : inner.ids) {
          // Only one branch of a switch runs, so its branches may share an id.
          if (sight.ids.has(id) || (kind.name === 'switch' && nestedIds.has(id))) continue;
          this.#declare(id, [...path, ...place], nestedIds);
        }
        return block;
      },
    };
    const action = kind.compile(settings, builder);
    for (const id of nestedIds) sight.ids.add(id);
    return action;
  }

  #declare(id: string, path: Path, ids: Set<string>): void {
    if (ids.has(id)) this.#loading.file.report(path, `Another step already has the id "${id}".`, 'Rename one of them.');
    ids.add(id);
  }

  #applyMarks(action: Action, { readOnly, idempotent }: CommonStepSettings, kind: StepKind, path: Path): void {
    if (action.effect !== 'write') return;
    if (readOnly && kind.name === 'sql') {
      this.#loading.file.report([...path, 'readOnly'], 'This step also says "write: true".', 'Remove one of the two.');
    }
    if (readOnly) action.effect = 'read';
    else if (idempotent) action.effect = 'idempotent';
  }

  #checkCacheable(step: Step, path: Path, sight: Sight): void {
    const within = this.steps.filter((other) => other === step || other.path.startsWith(`${step.path}.`));
    const report = (message: string, remedy: string): void =>
      this.#loading.file.report([...path, 'cache'], message, remedy);
    if (
      within.some(({ kind, action }) => kind === 'ask' || action.effect === 'write' || action.effect === 'idempotent')
    ) {
      report(
        'A write or a question cannot be cached: it would be skipped.',
        'Remove "cache", or mark a read with "readOnly: true".',
      );
    } else if (sight.inside.includes('transaction')) {
      report('A step in a transaction cannot be cached: what it read may be rolled back.', 'Remove "cache".');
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

  #site(path: Path, sight: Sight): TemplateSite {
    const { file, limits } = this.#loading;
    return {
      path,
      names: sight.names,
      limits,
      report: file.report,
      onReference: (name, id, place) => {
        if (name === 'args' || name === 'caller') this.reads.push({ name, member: id, path: place });
        if (name !== 'steps' || sight.ids.has(id)) return;
        const remedy = suggestName(id, sight.ids) || `Give an earlier step "id: ${id}".`;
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
