import type { GetPromptResult, ReadResourceResult } from '@modelcontextprotocol/server';
import { PatchbayError } from '../base/errors.ts';
import { suggestName } from '../base/nearest-name.ts';
import { cacheHint } from '../catalog/cache-hint.ts';
import type { Endpoint } from '../catalog/endpoint.ts';
import type { Operation } from '../workflow/tools/operation.ts';
import type { Call, Outcome } from './call.ts';
import type { CallRunner, Presenter } from './call-runner.ts';
import { type LongResults, RESULT_LINK_PREFIX } from './long-results.ts';

export type CompletionReference = { type: 'ref/prompt'; name: string } | { type: 'ref/resource'; uri: string };

const asItIs: Presenter<unknown> = { failure: () => null };

/** Reads resources, gets prompts and completes their arguments. Each is a run with a record; a failure is thrown. */
export class DocumentCalls {
  readonly #runner: CallRunner;
  readonly #longResults: LongResults;

  constructor(runner: CallRunner, longResults: LongResults) {
    this.#runner = runner;
    this.#longResults = longResults;
  }

  async readResource(endpoint: Endpoint, uri: string, call: Omit<Call, 'args'>): Promise<ReadResourceResult> {
    if (uri.startsWith(RESULT_LINK_PREFIX)) return this.#longResults.read(uri, call.identity);
    for (const source of endpoint.resources(call.identity)) {
      const found = await source.match(uri);
      if (!found) continue;
      const result = await this.#perform(endpoint, 'resources', found.read, { ...call, args: found.args });
      return call.client.protocolVersion === '2026-07-28' ? { ...result, ...cacheHint(source.settings) } : result;
    }
    throw new PatchbayError('not_found', `There is no resource ${uri.slice(0, 500)}.`);
  }

  async getPrompt(endpoint: Endpoint, name: string, call: Call): Promise<GetPromptResult> {
    return this.#perform(endpoint, 'prompts', findPrompt(endpoint, name, call), call);
  }

  /** `call.args` are the arguments known so far, with the part typed for this one. */
  async complete(endpoint: Endpoint, reference: CompletionReference, argument: string, call: Call): Promise<string[]> {
    const completion =
      reference.type === 'ref/prompt'
        ? findPrompt(endpoint, reference.name, call).completion(argument)
        : endpoint.resources(call.identity).flatMap((source) => source.completion(reference.uri, argument) ?? [])[0];
    return completion ? this.#perform(endpoint, 'complete', completion, { ...call, peer: undefined }) : [];
  }

  async #perform<Result>(endpoint: Endpoint, kind: string, operation: Operation<Result>, call: Call): Promise<Result> {
    const named: Operation<Result> = {
      name: `${kind}/${operation.name}`,
      check: (args) => operation.check?.(args) ?? args,
      run: (args, run) => operation.run(args, run),
    };
    return resultOf(await this.#runner.performDetachable(endpoint.server ?? '', named, call, asItIs));
  }
}

/** A run that has not ended is thrown too, with what its caller is to be asked as `details.round`. */
export function resultOf<Result>({ result, error, pending }: Outcome<unknown>): Result {
  if (pending) throw new PatchbayError('conflict', 'It is still waiting for an answer.', { details: { ...pending } });
  if (error) throw error;
  return result as Result;
}

function findPrompt(endpoint: Endpoint, name: string, { identity }: Call) {
  const prompts = endpoint.prompts(identity);
  const prompt = prompts.find((known) => known.name === name) ?? prompts.find((known) => known.key === name);
  if (prompt) return prompt;
  const suggestion = suggestName(
    name,
    prompts.map((known) => known.name),
  );
  throw new PatchbayError('not_found', `There is no prompt "${name.slice(0, 200)}". ${suggestion}`.trimEnd());
}
