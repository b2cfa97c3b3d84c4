import type { CallToolResult } from '@modelcontextprotocol/server';
import { mayUse } from '../access/rights.ts';
import { PatchbayError } from '../base/errors.ts';
import { isPlainObject } from '../base/exact-json.ts';
import { extended } from '../base/extended.ts';
import { splitReference } from '../base/glob.ts';
import type { JsonPieces } from '../base/json-text.ts';
import { lazilyParsed, unparsed } from '../base/json-text.ts';
import { raiseLimit } from '../base/limits.ts';
import { type Catalog, endpointOf } from '../catalog/catalog.ts';
import { Composition } from '../catalog/composition.ts';
import type { Endpoint, PublishedTool, Target } from '../catalog/endpoint.ts';
import type { LiveServer } from '../catalog/live-server.ts';
import { mayWait, resultTool } from '../catalog/waiting-tools.ts';
import type { Capabilities } from '../workflow/engine/client-requests.ts';
import type { CalledTool } from '../workflow/engine/run-host.ts';
import type { StepContext } from '../workflow/engine/step-context.ts';
import type { Tool } from '../workflow/tools/operation.ts';
import { errorResult, fileIn, textOf } from '../workflow/tools/tool-result.ts';
import type { Call, Outcome } from './call.ts';
import type { CallRunner, Presenter } from './call-runner.ts';
import type { Journal } from './durable/journal.ts';
import type { LongResults } from './long-results.ts';
import { WORTH_PICKING } from './pick-hint.ts';
import type { Run, RunServices } from './run.ts';

const LONGEST_MESSAGE = 10_000;

export type ToolOutcome = Outcome<CallToolResult>;

/** Whether a call may talk back. A personal tool does so only to send a link, to a client that can open one. */
export const talksTo = (tool: Tool, declared: unknown): boolean =>
  tool.usesClient || (!!tool.personal && !!(declared as Capabilities | undefined)?.elicitation?.url);

/** Calls tools: by name at an address, from a `call` step, or in a draft. */
export class ToolCalls {
  readonly #catalog: Catalog;
  readonly #runner: CallRunner;
  readonly #durable: RunServices['durable'];
  readonly #presenter: Presenter<CallToolResult>;

  constructor(catalog: Catalog, runner: CallRunner, longResults: LongResults, durable: RunServices['durable']) {
    this.#durable = durable;
    this.#catalog = catalog;
    this.#runner = runner;
    this.#presenter = {
      failureIn: (result) => (result.isError ? new PatchbayError('upstream_error', messageIn(result)) : undefined),
      shorten: (result, json, run) => (mayBeTooLong(json, run) ? longResults.shorten(result, run) : result),
      withEveryDigit,
      failure: (error, run) => errorResult(error, run.id),
    };
  }

  /** `id` is the server's, or `undefined` for `/mcp`. An unknown tool is an outcome too, and has its record. */
  async call(id: string | undefined, name: string, call: Call): Promise<ToolOutcome> {
    const target = this.#catalog.endpoint(id)?.resolve(name, call.args, call.identity);
    if (target) return this.callTarget(target, call);
    await this.#catalog.endpoint(id ?? name.split('__')[0])?.ready();
    return this.#callAt(this.#catalog.endpoint(id), id, name, call);
  }

  /** For a target that `Endpoint.resolve` gave for this caller. */
  callTarget({ entry, args }: Target, given: Call): Promise<ToolOutcome> {
    const { server, tool, calledOn, sensitive } = entry;
    const call = args === given.args && !calledOn ? given : extended(given, { args, calledOn, sensitive });
    if (!talksTo(tool, call.peer?.capabilities) || call.parent)
      return this.#runner.perform(server, tool, call, this.#presenter);
    if (mayWait(tool, call.composition ?? this.#catalog.composition)) return this.#callWaiting(entry, call);
    return this.#runner.performDetachable(server, tool, call, this.#presenter);
  }

  /** Goes on with a stored run, which whoever cares for follows through the store. */
  resume(server: LiveServer, tool: Tool, call: Call, prepare: (run: Run) => void): void {
    const composition = call.draft === undefined ? undefined : this.#composedWith(server);
    void this.#runner.performDetachable(server, tool, { ...call, composition }, this.#presenter, prepare);
  }

  /** Runs a tool of a server that is not published, then closes that server. */
  async callDraft(draft: LiveServer, name: string, call: Call): Promise<ToolOutcome> {
    try {
      await endpointOf(draft, this.#composedWith(draft)).ready();
      const composition = this.#composedWith(draft);
      // An admin can try a hidden tool on the canvas, although no address offers it.
      const entry = composition.of(draft).forCallers.find(name, call.identity);
      if (entry?.hidden && call.identity.role === 'admin')
        return await this.callTarget({ entry, args: call.args }, { ...call, composition });
      return await this.#callAt(endpointOf(draft, composition), draft.id, name, { ...call, composition });
    } finally {
      void draft.retire();
    }
  }

  /** A `call` step acts on its author's authority, so the caller's rights are not asked. */
  async callFromStep(reference: string, args: unknown, run: Run, context: StepContext): Promise<CalledTool> {
    if (run.lineage.length > run.limits.callDepth) {
      const cause = `Calls are nested more than ${run.limits.callDepth} deep at ${reference}: look for a cycle of calls.`;
      throw new PatchbayError('limit_exceeded', `${cause} ${raiseLimit('callDepth')}`);
    }
    if (!isPlainObject(args))
      throw new PatchbayError('invalid_arguments', `The "args" for ${reference} must be an object.`);
    const draft = run.call.composition;
    const find = () => (draft ?? this.#catalog.composition).find(reference, run.call.identity);
    if (!find()) await this.#catalog.endpoint(splitReference(reference)[0])?.ready();
    const entry = find();
    if (!entry || entry.server.access === 'admin') {
      throw new PatchbayError(
        'not_found',
        `There is no tool ${reference} now. See "patchbay check" and "patchbay status".`,
      );
    }
    const { identity, client, conversation, peer } = run.call;
    const { cancellation } = context;
    const call: Call = {
      args,
      identity,
      client,
      conversation,
      peer,
      cancellation,
      composition: draft,
      parent: { run, context },
      fullResult: true,
      keepsText: true,
    };
    const { runId, result, error } = await (run.journal
      ? this.#callWithJournal(entry, call, run.journal, context)
      : this.callTarget({ entry, args }, call));
    context.trace.note({ childRun: runId });
    if (!error)
      return lazilyParsed(
        {
          text: textOf(result),
          data: unparsed(result).structuredContent ?? fileIn(result.content) ?? null,
          content: result.content,
        },
        context.allowance,
      );
    // The child's record names the step at fault; repeating it at each of 16 levels would bury the cause.
    const message = error.message.replace(/^Step "[^"]*" failed: /, '');
    const code = error.code === 'unknown_tool' ? 'not_found' : error.code;
    throw new PatchbayError(code, message, { ...error, details: { ...error.details, tool: reference, run: runId } });
  }

  /** After a restart, the called run goes on too: under the same id, and on the version that it began with. */
  async #callWithJournal(
    entry: PublishedTool,
    call: Call,
    journal: Journal,
    context: StepContext,
  ): Promise<ToolOutcome> {
    const earlier = journal.childOf(context);
    const { root } = context.host as Run;
    const { server, tool, own } = earlier?.version
      ? await (await root.durable()).toolAsItWas(earlier)
      : { ...entry, own: false };
    const resumed = earlier && { ...earlier, count: root.resumed };
    try {
      return await this.#runner.perform(
        server,
        tool,
        { ...call, resumed, calledOn: entry.calledOn, sensitive: entry.sensitive },
        this.#presenter,
        (run) => journal.track(run),
      );
    } finally {
      if (own) void server.retire();
    }
  }

  async #callWaiting({ server, tool }: PublishedTool, call: Call): Promise<ToolOutcome> {
    server.enter();
    const durable = await this.#durable();
    return this.#runner
      .performDetachable(server, tool, call, this.#presenter, (run) => durable.makeDurable(run, true))
      .finally(() => server.leave());
  }

  #composedWith(draft: LiveServer): Composition {
    return new Composition(new Map([...this.#catalog.servers, [draft.id, draft]]));
  }

  #callAt(endpoint: Endpoint | undefined, id: string | undefined, name: string, call: Call): Promise<ToolOutcome> {
    const target = endpoint?.resolve(name, call.args, call.identity);
    if (target) return this.callTarget(target, call);
    // A hosted tool or a handler may turn out to wait, on a server that had no reason to list this.
    if (name === resultTool.name)
      return this.#runner.perform(endpoint?.server ?? '', resultTool, call, this.#presenter);
    const server = endpoint?.server;
    const unlisted = server?.providers.map((provider) => provider.unlistedTool?.(name)).find(Boolean);
    if (server && unlisted && mayUse(call.identity, server, unlisted) && !server.settings.toolRules)
      return this.#runner.performDetachable(server, unlisted, call, this.#presenter);
    const error =
      endpoint?.unknownTool(name, call.identity) ?? new PatchbayError('unknown_tool', `There is no server "${id}".`);
    const refusal = { name: name.slice(0, 200).replaceAll('\0', ''), run: () => Promise.reject(error) };
    return this.#runner.perform(endpoint?.server ?? id ?? '', refusal, call, this.#presenter);
  }
}

/** A character takes at most six bytes as JSON. A result that is fetched later was shortened when its own run ended. */
const mayBeTooLong = (json: JsonPieces, { call, limits, record, operation }: Run): boolean =>
  (json.leastLength * 6 > limits.result || (!!operation.takesPick && json.leastLength > WORTH_PICKING)) &&
  !call.fullResult &&
  !record.facts?.resultOf;

/** Most clients round a long number, so it goes as text, unless they would then refuse the result for its schema. */
function withEveryDigit(exact: CallToolResult, asText: CallToolResult, { operation }: Run): CallToolResult {
  const { structuredContent, content } = asText;
  if (structuredContent === undefined || (operation.fitsOutput?.(structuredContent) ?? true)) return asText;
  const text = `[Your client may round long numbers. With every digit, it is: ${JSON.stringify(structuredContent)}]`;
  return { ...asText, content: [...content, { type: 'text', text }], structuredContent: exact.structuredContent };
}

/** Lists of runs show the message, so it is kept short; the record has the whole result beside it. */
function messageIn(result: CallToolResult): string {
  const text = textOf(result);
  return text.length > LONGEST_MESSAGE ? `${text.slice(0, LONGEST_MESSAGE)}… [shortened]` : text;
}
