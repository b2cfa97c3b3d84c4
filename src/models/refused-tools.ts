import { hash } from 'node:crypto';
import type { LanguageModelV3FunctionTool as Tool } from '@ai-sdk/provider';
import { Cancellation } from '../base/cancellation.ts';
import { PatchbayError } from '../base/errors.ts';
import type { Model } from './model.ts';
import { requestReply } from './request-reply.ts';

const ABOUT_TOOLS = /schema|tool|function|propert|parameter|grammar/i;
const POSITION = /\b(?:function_declarations|tools)[.[](\d+)(?!\d|\]\.function_declarations)/g;
const PLAINEST: Tool = { type: 'function', name: 'ping', inputSchema: { type: 'object', properties: {} } };
const MOST_REMEMBERED = 1000;

/** The tools whose definitions a model's API has refused. Each API has rules of its own, and not all are published. */
export class RefusedTools {
  readonly #refused = new Set<string>();

  has(model: Model, tool: Tool): boolean {
    return this.#refused.size > 0 && this.#refused.has(keyOf(model, tool));
  }

  /** Finds the tools that caused a request's failure, and says whether there were any. */
  async learnFrom(failure: unknown, model: Model, tools: Tool[], cancellation: Cancellation): Promise<boolean> {
    const said = refusalIn(failure);
    if (tools.length === 0 || !said || !ABOUT_TOOLS.test(said)) return false;
    const areRefused = (some: Tool[]): Promise<boolean> => probe(model, some, cancellation);
    const search = async (some: Tool[]): Promise<Tool[]> => {
      if (!(await areRefused(some))) return [];
      const half = some.length >> 1;
      return half === 0 ? some : [...(await search(some.slice(0, half))), ...(await search(some.slice(half)))];
    };
    let found = namedIn(said, tools);
    // A model that takes no tools at all must fail with its own words.
    if (found.length === 0 && !(await areRefused([PLAINEST]))) found = await search(tools);
    if (this.#refused.size > MOST_REMEMBERED) this.#refused.clear();
    for (const tool of found) this.#refused.add(keyOf(model, tool));
    return found.length > 0;
  }
}

const keyOf = ({ api }: Model, tool: Tool): string => hash('sha256', JSON.stringify([api.provider, api.modelId, tool]));

function refusalIn(failure: unknown): string | undefined {
  const { status, said } = (failure instanceof PatchbayError && failure.details) || {};
  return status === 400 || status === 422 ? String(said) : undefined;
}

function namedIn(said: string, tools: Tool[]): Tool[] {
  const positions = [...said.matchAll(POSITION)].map(([, position]) => Number(position));
  const words = /schema/i.test(said) ? said.split(/[^\w-]+/) : [];
  return tools.filter(({ name }, position) => positions.includes(position) || words.includes(name));
}

/** Offers the tools with none of the conversation, and hangs up at the first word. */
async function probe(model: Model, tools: Tool[], cancellation: Cancellation): Promise<boolean> {
  const attempt = new Cancellation();
  const accepted = new PatchbayError('cancelled', 'The tools were accepted.');
  const unlink = cancellation.onCancel((reason) => attempt.cancel(reason));
  try {
    const prompt = [{ role: 'user' as const, content: [{ type: 'text' as const, text: 'Say OK.' }] }];
    await requestReply(model, { prompt, tools }, attempt, () => attempt.cancel(accepted));
    return false;
  } catch (error) {
    if (error !== accepted && refusalIn(error) === undefined) throw error;
    return error !== accepted;
  } finally {
    unlink();
  }
}
