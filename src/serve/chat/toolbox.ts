import type { LanguageModelV3FunctionTool } from '@ai-sdk/provider';
import type { CallToolResult, Tool as ToolListing } from '@modelcontextprotocol/server';
import type { Identity } from '../../access/identity.ts';
import { mayReach } from '../../access/rights.ts';
import { PatchbayError, toPatchbayError } from '../../base/errors.ts';
import type { PlainObject } from '../../base/exact-json.ts';
import type { Call } from '../../calls/call.ts';
import { RESULT_LINK_PREFIX } from '../../calls/long-results.ts';
import type { ToolOutcome } from '../../calls/tool-calls.ts';
import type { Endpoint, PublishedTool } from '../../catalog/endpoint.ts';
import { adaptSchema } from '../../models/tool-schema.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { invalidArguments } from '../../workflow/json-schema/schema-validator.ts';
import { errorResult } from '../../workflow/tools/tool-result.ts';
import { inventedFields, parseArguments } from './call-arguments.ts';
import { askingFirst, fitForModel, needsApproval, withoutAdminTools, withoutApprovals } from './offered-tools.ts';
import { unmaskArguments } from './secret-labels.ts';
import type { Turn } from './turn.ts';

/** Every other name at /mcp has a server's id before it, so this one cannot collide. */
const READ_RESOURCE: ToolListing = {
  name: 'read_resource',
  description: `Reads the rest of a shortened result from its ${RESULT_LINK_PREFIX} link.`,
  inputSchema: { type: 'object', properties: { uri: { type: 'string' } }, required: ['uri'] },
};

/** What one call of the model's comes to. A faulty one is a plan too, whose result is the error. */
export interface Plan {
  tool: string;
  args: PlainObject;
  needsApproval: boolean;
  run(call: Omit<Call, 'args'>): Promise<Pick<ToolOutcome, 'result'> & Partial<ToolOutcome>>;
}

/** One caller's tools at one moment, as the model sees them. */
export class Toolbox {
  readonly #runtime: Runtime;
  readonly #identity: Identity;
  readonly #endpoint: Endpoint;
  readonly #canApprove: boolean;
  readonly #turns: readonly Turn[];

  /** `canApprove` is false when there is nobody to approve a call. */
  constructor(runtime: Runtime, identity: Identity, canApprove: boolean, turns: readonly Turn[]) {
    const all = withoutAdminTools(runtime.catalog.endpoint(undefined) as Endpoint);
    this.#runtime = runtime;
    this.#identity = identity;
    this.#canApprove = canApprove;
    this.#turns = turns;
    this.#endpoint = fitForModel(canApprove ? all : withoutApprovals(all, runtime.settings.chat.allow), identity);
  }

  definitions(withReadResource: boolean): LanguageModelV3FunctionTool[] {
    const listings = this.#endpoint.listTools(this.#identity);
    return (withReadResource && listings.length > 0 ? [...listings, READ_RESOURCE] : listings).map(
      ({ name, title, description, inputSchema }) => ({
        type: 'function',
        name,
        description: description ?? title,
        inputSchema: adaptSchema(inputSchema).schema,
        // Left to itself, OpenAI makes every optional argument a required one.
        ...(this.#runtime.settings.model.provider === 'openai' && { strict: false }),
      }),
    );
  }

  /** What each server says of itself, as an MCP client would pass on, and which ones are out of service. */
  serverNotes(): string[] {
    const usable = this.#endpoint.entries.all.filter((entry) => entry.usableBy(this.#identity));
    const said = [...new Set(usable.map((entry) => entry.server))].flatMap(({ id, instructions }) =>
      instructions ? `The server "${id}" says of its tools: ${JSON.stringify(instructions)}` : [],
    );
    const missing = this.#endpoint.sources
      .filter((server) => mayReach(this.#identity, server) && ['starting', 'down'].includes(server.health().status))
      .map(({ id }) => `The server "${id}" is not running now. If its tools are needed and missing, say so.`);
    return [...said, ...missing];
  }

  /** With `refusal`, the call is recorded as failing for that reason and does not run. */
  async plan(name: string, written: string, refusal?: PatchbayError): Promise<Plan> {
    const { args: given, fault } = parseArguments(written);
    const named = this.#endpoint.entries.find(name, this.#identity);
    const args = named ? adaptSchema(named.listing.inputSchema).restoreNames(given) : given;
    if (name === READ_RESOURCE.name && !refusal) return this.#readResource(args);
    const target = this.#endpoint.resolve(name, args, this.#identity);
    if (!target) return this.#refuse(name, args, this.#endpoint.unknownTool(name, this.#identity));
    const { entry } = target;
    const needsYes = needsApproval(entry, this.#runtime.settings.chat.allow);
    const real = unmaskArguments(this.#runtime, target.args, this.#turns);
    try {
      if (refusal) throw refusal;
      const faults = fault ? [fault] : [...inventedFields(target.args, entry.listing.inputSchema), ...real.faults];
      // Fields put beside `arguments` in a `call_tool` would be lost on the way.
      if (named && named !== entry) faults.push(...inventedFields(args, named.listing.inputSchema));
      if (faults.length > 0) throw invalidArguments(entry.tool.name, faults);
      // Nobody should be asked to approve a call that would be refused.
      if (needsYes) await entry.tool.check?.(real.args);
      if (needsYes && !this.#canApprove) {
        throw new PatchbayError(
          'forbidden',
          `${referenceTo(entry)} needs a person's approval, and nobody can give it.`,
        );
      }
    } catch (error) {
      return this.#refuse(entry, target.args, toPatchbayError(error));
    }
    const screen = (inner: PublishedTool) => askingFirst(inner, this.#runtime.settings.chat.allow, this.#canApprove);
    return {
      tool: referenceTo(entry),
      args: target.args,
      // A tool with `confirm` asks for itself, and the person should be asked once.
      needsApproval: needsYes && !entry.tool.confirm,
      run: (call) =>
        this.#runtime.tools.callTarget({ ...target, args: real.args }, { ...call, args: real.args, screen }),
    };
  }

  #refuse(tool: PublishedTool | string, args: PlainObject, error: PatchbayError): Plan {
    const unknown = typeof tool === 'string';
    const name = unknown ? tool.slice(0, 200).replaceAll('\0', '') : tool.tool.name;
    return {
      tool: unknown ? name : referenceTo(tool),
      args,
      needsApproval: false,
      run: (call) =>
        this.#runtime.runner.perform<CallToolResult>(
          unknown ? '' : tool.server,
          { name, run: () => Promise.reject(error) },
          { ...call, args },
          { failure: (failure, run) => errorResult(failure, run.id) },
        ),
    };
  }

  #readResource(args: PlainObject): Plan {
    const run: Plan['run'] = async (call) => {
      const { contents } = await this.#runtime.documents.readResource(this.#endpoint, String(args.uri), call);
      const text = contents.map((content) => ('text' in content ? content.text : '')).join('\n');
      return { result: { content: [{ type: 'text', text }] } };
    };
    return { tool: READ_RESOURCE.name, args, needsApproval: false, run };
  }
}

const referenceTo = ({ server, tool }: PublishedTool): string => (server.id ? `${server.id}/${tool.name}` : tool.name);
