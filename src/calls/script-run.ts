import type { CallToolResult } from '@modelcontextprotocol/server';
import { Cancellation } from '../base/cancellation.ts';
import { PatchbayError, toPatchbayError } from '../base/errors.ts';
import {
  ExactNumber,
  isPlainObject,
  nestsDeeperThan,
  type PlainObject,
  withNumbersAsText,
} from '../base/exact-json.ts';
import { JsonPieces, JsonText, unparsed } from '../base/json-text.ts';
import { raiseLimit } from '../base/limits.ts';
import { suggestName } from '../base/nearest-name.ts';
import { formatBytes } from '../base/quantities.ts';
import { Semaphore } from '../base/semaphore.ts';
import type { Catalog } from '../catalog/catalog.ts';
import type { PublishedTool, PublishedTools } from '../catalog/endpoint.ts';
import { dataOf } from '../catalog/pick/picked-tool.ts';
import type { AccessRules } from '../workflow/definition/rule-schema.ts';
import type { StepContext } from '../workflow/engine/step-context.ts';
import { describeLine } from '../workflow/expression/code/compile-code.ts';
import { SandboxData } from '../workflow/expression/long-numbers.ts';
import { failureError } from '../workflow/expression/sandbox/job.ts';
import { compileScript } from '../workflow/expression/script/compile-script.ts';
import type { ScriptCall } from '../workflow/expression/script/messages.ts';
import { runScript } from '../workflow/expression/script/pool.ts';
import { singleStep } from '../workflow/tools/single-step.ts';
import { fileIn, textOf } from '../workflow/tools/tool-result.ts';
import { maskedResult } from './call-runner.ts';
import type { Run } from './run.ts';
import type { ToolCalls } from './tool-calls.ts';

const CALLS_AT_ONCE = 8;

export interface ScriptServices {
  readonly catalog: Catalog;
  readonly tools: ToolCalls;
  readonly settings: Pick<AccessRules, 'rateLimit'>;
}

/**
 * One `run_script`. The script is its caller's, so unlike a workflow it can use only what that caller may, and never
 * sees a secret. It has no checkpoints: after a crash it ends as interrupted, and nothing runs it again.
 */
export class ScriptRun {
  readonly #run: Run;
  readonly #services: ScriptServices;
  /** Stops the script and the calls that have not begun. Those that have are left to end, so their writes are known. */
  readonly #stop = new Cancellation();
  readonly #places = new Semaphore(CALLS_AT_ONCE);
  /** Under a `concurrent` limit calls go one at a time, so that a script is not refused because of itself. */
  readonly #onePlace = new Semaphore(1);
  readonly #inFlight = new Set<Promise<void>>();
  /** The values so far that hold long numbers, which are text in the sandbox and numbers again when they come out. */
  readonly #exactValues: unknown[] = [];
  #exact: SandboxData | undefined;
  #calls = 0;

  constructor(run: Run, services: ScriptServices) {
    this.#run = run;
    this.#services = services;
  }

  /** Gives what the script returns. */
  async run(code: string): Promise<unknown> {
    const unlink = this.#run.cancellation.onCancel((reason) => this.#stop.cancel(reason));
    const step = singleStep('script', 'none', (_: string, context) => this.#execute(code, context), NO_RETRY);
    try {
      return await step(code, this.#run);
    } catch (thrown) {
      // The message names the line, which says more than the step's name would.
      const error = toPatchbayError(thrown);
      throw new PatchbayError(error.code, error.message, { cause: thrown });
    } finally {
      unlink();
    }
  }

  async #execute(code: string, { trace, allowance }: StepContext): Promise<unknown> {
    const { limits, callerKey } = this.#run;
    const { program, numbers } = compileScript(code);
    this.#exactValues.push(numbers.map((digits) => new ExactNumber(digits)));
    const job = { program, data: '{}', timeMs: limits.code, memoryBytes: limits.sandboxMemory };
    try {
      const { json, failure, log } = await runScript(job, callerKey, this.#stop, (calls, reply) => {
        try {
          this.#begin(calls, reply);
        } catch (error) {
          this.#stop.cancel(toPatchbayError(error));
        }
      });
      for (const line of log) trace.log(line);
      this.#stop.throwIfCancelled();
      if (failure) throw failureError(failure, 'code', describeLine(code, failure.line), limits);
      if (json === undefined) return 'The script ended and returned nothing. Only what it returns is shown.';
      allowance.take(json.length);
      return this.#read(json, allowance);
    } finally {
      this.#stop.cancel(new PatchbayError('cancelled', 'The script has ended.'));
      await Promise.all(this.#inFlight);
    }
  }

  #read(json: string, allowance: Run['allowance']): unknown {
    const { jsonDepth } = this.#run.limits;
    if (nestsDeeperThan(json, jsonDepth)) {
      const cause = `The script gave a value that is nested more than ${jsonDepth} deep.`;
      throw new PatchbayError('limit_exceeded', `${cause} ${raiseLimit('jsonDepth')}`);
    }
    allowance.takeParsed(json);
    this.#exact ??= new SandboxData(this.#exactValues);
    return this.#exact.read({ json });
  }

  /** Calls that were made together are counted together, so none of too many is run. */
  #begin(json: string, reply: (json: string) => void): void {
    const { limits, allowance } = this.#run;
    if (json.length > limits.requestBody) {
      const cause = `The arguments of the script's calls are over ${formatBytes(limits.requestBody)}.`;
      throw new PatchbayError('limit_exceeded', `${cause} ${raiseLimit('requestBody')}`);
    }
    const calls = this.#read(json, allowance) as ScriptCall[];
    this.#calls += calls.length;
    if (this.#calls > limits.scriptCalls) {
      const cause = `The script was stopped, because it makes more than ${limits.scriptCalls} calls. Ask for larger pages, or split the work.`;
      throw new PatchbayError('limit_exceeded', `${cause} ${raiseLimit('scriptCalls')}`);
    }
    for (const [id, tool, args] of calls) {
      const answering = this.#call(String(tool), args)
        .then(
          (value) => reply(`[${Number(id)},${value}]`),
          (error) => reply(JSON.stringify([id, null, this.#thrownInScript(tool, toPatchbayError(error))])),
        )
        .finally(() => this.#inFlight.delete(answering));
      this.#inFlight.add(answering);
    }
  }

  #thrownInScript(tool: string, { code, message, details }: PatchbayError): object {
    const told = this.#run.mask.text(`${String(tool).slice(0, 200)}: ${message.replace(/^Step "[^"]*" failed: /, '')}`);
    // A no is final: the script may not catch it and try another way.
    if (this.#run.unapproved) this.#stop.cancel(new PatchbayError(code, `The script was stopped at ${told}`));
    return { message: told, code, status: typeof details?.status === 'number' ? details.status : undefined };
  }

  /** Gives the tool's value as JSON. */
  async #call(name: string, args: unknown): Promise<string> {
    const entry = this.#find(name) ?? (await this.#findOnceReady(name));
    if (!isPlainObject(args)) throw new PatchbayError('invalid_arguments', 'Its arguments must be one object.');
    const screened = this.#run.call.screen?.(entry) ?? entry;
    const rules = [this.#services.settings, ...entry.server.rulesFor(entry.tool.name)];
    const limited = rules.some(({ rateLimit = [] }) => [rateLimit].flat().some(({ concurrent }) => concurrent));
    let json = '';
    // The child's record has the result, so the step has no output.
    const work = async (_: unknown, context: StepContext): Promise<void> => {
      json = await this.#runChild(screened, args, context);
    };
    const step = singleStep('call', 'none', work, { id: entry.tool.name, ...NO_RETRY });
    await (limited ? this.#onePlace : this.#places).use(this.#stop, () => {
      this.#stop.throwIfCancelled();
      return step({ tool: `${entry.server.id}/${entry.tool.name}`, args }, this.#run);
    });
    return json;
  }

  async #runChild(entry: PublishedTool, args: PlainObject, context: StepContext): Promise<string> {
    const run = this.#run;
    const { identity, client, conversation, peer, composition } = run.call;
    const { cancellation } = context;
    const parent = { run, context };
    const call = {
      args,
      identity,
      client,
      conversation,
      peer,
      composition,
      cancellation,
      parent,
      fullResult: true,
      keepsText: true,
    };
    const { runId, result, resultJson, error } = await this.#services.tools.callTarget({ entry, args }, call);
    context.trace.note({ childRun: runId });
    if (error) throw new PatchbayError(error.code, error.message, { details: error.details });
    const masked = maskedResult(result, resultJson ?? new JsonPieces(result), run.mask);
    const { structuredContent } = unparsed(masked) as PlainObject;
    if (structuredContent instanceof JsonText && !structuredContent.mayHoldLongNumbers) return structuredContent.text;
    const value = valueIn(masked);
    const plain = withNumbersAsText(value);
    if (plain.value !== value) {
      run.allowance.takeParsed(plain.json);
      this.#exactValues.push(value);
      this.#exact = undefined;
    }
    return plain.json;
  }

  /** The tools as they are now, since a script may outlast an edit of their file or rules. */
  #offered(): PublishedTools | undefined {
    const { catalog } = this.#services;
    const { call, server, serverId } = this.#run;
    const current = call.composition ? server : catalog.servers.get(serverId);
    return current && (call.composition ?? catalog.composition).offered(current);
  }

  #find(name: string): PublishedTool | undefined {
    return this.#offered()?.find(name, this.#run.call.identity);
  }

  /** A tool that is hidden, or that the caller may not use, is answered exactly as one that does not exist. */
  async #findOnceReady(name: string): Promise<PublishedTool> {
    await this.#services.catalog.endpoint(this.#run.serverId)?.ready();
    const entry = this.#find(name);
    if (entry) return entry;
    this.#run.record.note({ insight: { unknownTool: name.slice(0, 200) } });
    const usable = this.#offered()?.all.filter((other) => other.usableBy(this.#run.call.identity)) ?? [];
    const near = suggestName(
      name,
      usable.map(({ listing }) => listing.name),
    );
    const remedy = near.startsWith('Did') ? near : 'Find one with search_tools.';
    throw new PatchbayError('not_found', `There is no such tool that you may use. ${remedy}`);
  }
}

const NO_RETRY = { retry: undefined };

const valueIn = (result: CallToolResult): unknown =>
  dataOf(result) ?? result.structuredContent ?? fileIn(result.content) ?? textOf(result);
