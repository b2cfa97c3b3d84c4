import type { Identity } from '../../access/identity.ts';
import { Publisher } from '../../authoring/publish/publisher.ts';
import { runTests } from '../../authoring/replay/run-tests.ts';
import { assertKeepsTests, saveTest } from '../../authoring/replay/save-test.ts';
import { reviewDraft } from '../../authoring/review/review-draft.ts';
import { Cancellation } from '../../base/cancellation.ts';
import { PatchbayError } from '../../base/errors.ts';
import type { PlainObject } from '../../base/exact-json.ts';
import type { HandlerContext } from '../../catalog/handlers/handler-context.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { serverStatuses, serverUrl } from '../../runtime/server-status.ts';
import type { RunFilter } from '../../store/run-slices.ts';
import { serverFileJsonSchema } from '../../workflow/definition/json-schema.ts';
import { formatProblem, isError } from '../../workflow/definition/problems.ts';
import { stepReference } from '../../workflow/definition/step-reference.ts';
import { type Draft, revisionOf, savedSource, sourceAt, textOfDraft } from './drafts.ts';
import { fileReference } from './file-reference.ts';

export type Handler = (runtime: Runtime, args: never, context: HandlerContext) => unknown;

const MOST_TOOLS_NAMED = 100;

/** Nobody but an admin reaches this server. */
const identityOf = ({ caller }: HandlerContext): Identity => ({ caller, role: 'admin' });

async function recordOf({ store }: Runtime, id: string) {
  const record = await store.runs.get(id);
  if (record) return record;
  throw new PatchbayError('not_found', `There is no run "${id}". list_runs gives their ids.`);
}

/** Each gets arguments that fit its tool's schema. */
export const handlers = {
  read_reference({ plugins }: Runtime, { topic }: { topic: string }) {
    if (topic === 'schema') return JSON.stringify(serverFileJsonSchema(plugins.kinds));
    return topic === 'steps' ? stepReference(plugins.kinds) : fileReference();
  },

  list_servers(runtime: Runtime) {
    const { servers, composition } = runtime.catalog;
    return {
      servers: serverStatuses(runtime, runtime.baseUrl).map(({ problems, ...status }) => {
        const server = servers.get(status.id);
        const names = server ? composition.of(server).index.all.map(({ listing }) => listing.name) : [];
        const rest = names.length > MOST_TOOLS_NAMED ? [`… and ${names.length - MOST_TOOLS_NAMED} more`] : [];
        const toolNames = [...names.slice(0, MOST_TOOLS_NAMED), ...rest];
        return { ...status, toolNames, problems: problems.map(formatProblem) };
      }),
    };
  },

  async read_server(
    runtime: Runtime,
    { id, fromLine = 1, lines = 2000 }: Draft & { fromLine?: number; lines?: number },
  ) {
    const source = await savedSource(runtime, id);
    const all = source.split(/(?<=\n)/);
    const next = fromLine + lines;
    return {
      revision: revisionOf(source),
      totalLines: all.length,
      nextLine: next <= all.length ? next : undefined,
      source: all.slice(fromLine - 1, next - 1).join(''),
    };
  },

  async check_server(runtime: Runtime, draft: Draft) {
    const { problems, cost } = await reviewDraft(runtime, draft.id, await textOfDraft(runtime, draft));
    return { valid: !problems.some(isError), problems: problems.map(formatProblem), estimatedTokens: cost?.tokens };
  },

  async debug_tool(runtime: Runtime, draft: Draft & { tool: string; args?: PlainObject }, context: HandlerContext) {
    const cancellation = new Cancellation();
    context.signal.addEventListener('abort', () =>
      cancellation.cancel(new PatchbayError('cancelled', 'The debug run was stopped.')),
    );
    const call = { args: draft.args ?? {}, identity: identityOf(context), client: { via: 'assistant' }, cancellation };
    const { runId } = await new Publisher(runtime).debug(draft.id, await textOfDraft(runtime, draft), draft.tool, call);
    const { status, result, error, steps } = await recordOf(runtime, runId);
    return { run: runId, status, result, error, steps };
  },

  async publish_server(runtime: Runtime, draft: Draft & { revision?: string }, context: HandlerContext) {
    const { id } = draft;
    const expected = await sourceAt(runtime, id, draft.revision);
    if (draft.source === undefined && !draft.edits)
      throw new PatchbayError('invalid_arguments', 'Give the file as "source", or changes to it as "edits".');
    const source = await textOfDraft(runtime, draft);
    // Before saving, while there is still an earlier version to compare with.
    const { problems } = await reviewDraft(runtime, id, source);
    const { version } = await new Publisher(runtime).save(id, source, { identity: identityOf(context), expected });
    const url = serverUrl(runtime.baseUrl, id);
    return { version, revision: revisionOf(source), url, warnings: problems.map(formatProblem) };
  },

  async remove_server(runtime: Runtime, { id, revision }: { id: string; revision: string }, context: HandlerContext) {
    const expected = await sourceAt(runtime, id, revision);
    await new Publisher(runtime).remove(id, { identity: identityOf(context), expected });
    return `The server "${id}" was removed.`;
  },

  async list_runs({ store }: Runtime, { limit, before, ...filter }: RunFilter & { limit: number; before?: string }) {
    const runs = [];
    for (let from = before; runs.length < limit; ) {
      const page = await store.runs.list(filter, { before: from, limit: 200 });
      // The assistant's own calls would soon be all that it saw.
      for (const run of page.runs.filter(({ server }) => server !== 'patchbay' || filter.server)) {
        const { id, server, tool, status, startedAt, argsPreview: args, error, caller } = run;
        runs.push({
          id,
          server,
          tool,
          status,
          startedAt,
          args,
          error: error?.message,
          caller: caller.name ?? caller.id,
        });
      }
      if (!page.next) break;
      from = page.next;
    }
    return { runs: runs.slice(0, limit) };
  },

  read_run: (runtime: Runtime, { run }: { run: string }) => recordOf(runtime, run),

  async save_test(runtime: Runtime, { run, name }: { run: string; name?: string }) {
    assertKeepsTests(runtime.store, run);
    const { file, notes } = await saveTest(runtime, run, name);
    return { file, notes };
  },

  async run_tests({ workspace }: Runtime, { filter }: { filter?: string }) {
    const results = await runTests(workspace, filter ? [filter] : []);
    const failed = results.filter(({ status }) => status !== 'passed');
    return { passed: results.length - failed.length, failed };
  },
} satisfies Record<string, Handler>;
