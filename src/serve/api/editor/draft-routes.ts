import { z } from 'zod';
import { hasRole, type Identity } from '../../../access/identity.ts';
import { assertShown } from '../../../access/personal-records.ts';
import { applyEdits } from '../../../authoring/edit/apply-edits.ts';
import { HIDDEN } from '../../../authoring/edit/credentials.ts';
import { withDisabled } from '../../../authoring/edit/disabled-line.ts';
import { withoutCredentials } from '../../../authoring/publish/clear-credentials.ts';
import { Publisher } from '../../../authoring/publish/publisher.ts';
import { Cancellation } from '../../../base/cancellation.ts';
import { PatchbayError, toPatchbayError } from '../../../base/errors.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { saysDisabled } from '../../../workflow/definition/disabled.ts';
import type { Problem } from '../../../workflow/definition/problems.ts';
import { YamlFile } from '../../../workflow/definition/yaml-file.ts';
import { parseJsonBody } from '../../http/json-body.ts';
import { route } from '../route.ts';
import { debugCaller } from './debug-caller.ts';
import { dependentsOf, renamedSchema } from './dependents.ts';
import { maskedInRequest } from './masked-values.ts';
import { previewTemplate } from './preview.ts';
import { recordedCall } from './recorded-call.ts';
import { runScope } from './run-scope.ts';
import { runnableDraft, toolNames } from './runnable-draft.ts';

const draft = z.object({ source: z.string() });

const toolCall = z.looseObject({
  jsonrpc: z.literal('2.0'),
  method: z.literal('tools/call'),
  params: z.looseObject({ name: z.string(), arguments: z.record(z.string(), z.unknown()).optional() }),
});

function readToolCall(request: unknown): z.output<typeof toolCall> {
  const { error } = toolCall.safeParse(request);
  if (error) throw new PatchbayError('invalid_request', `This is not a tools/call request.\n${z.prettifyError(error)}`);
  const masked = maskedInRequest(request);
  if (masked.length > 0) {
    const cause = `The request has a record's mark in place of the real value at ${masked.join(', ')}.`;
    throw new PatchbayError('invalid_request', `${cause} Type the value in, then run it.`);
  }
  return request as z.output<typeof toolCall>;
}

async function recordOf({ store }: Runtime, id: string, identity: Identity) {
  const record = await store.runs.get(id);
  if (record) assertShown(identity, record);
  if (record) return record;
  throw new PatchbayError('not_found', `There is no record ${id}. It may be older than the records that are kept.`);
}

/** A disabled server has no tools, yet trying it before enabling it is what debugging is for. */
const enabled = (source: string): string => (saysDisabled(source) ? withDisabled(source, false) : source);

/** What can be learned from a text, or tried with it, without publishing it. */
export const draftRoutes = [
  route('POST /api/editor/names', {
    role: 'viewer',
    body: draft,
    handle: ({ body }) => toolNames(new YamlFile('', body.source)),
  }),

  route('POST /api/editor/files/:id/check', {
    role: 'viewer',
    body: draft,
    async handle({ runtime, identity, params, body }) {
      const publisher = new Publisher(runtime);
      // A viewer has the file with its credentials hidden, which must not look like a fault in it.
      const saved =
        !hasRole(identity, 'editor') && body.source.includes(HIDDEN) && runtime.reloader.files.get(params.id)?.source;
      const source = saved && withoutCredentials(saved, runtime.plugins.kinds) === body.source ? saved : body.source;
      const { server, problems } = await publisher.check(params.id, source);
      const isEditor = hasRole(identity, 'editor') && !hasRole(identity, 'admin');
      const tried =
        isEditor && saysDisabled(source) ? (await publisher.check(params.id, enabled(source))).server : server;
      return {
        problems,
        names: toolNames(server?.definition?.file ?? new YamlFile('', source)),
        /** Why this person could not publish the text, and why they could not debug it. */
        saveRefusal: isEditor && server ? publisher.refusal(server, identity, 'save') : undefined,
        debugRefusal: isEditor && tried ? publisher.refusal(tried, identity, 'try') : undefined,
      };
    },
  }),

  route('POST /api/editor/files/:id/review', {
    role: 'editor',
    body: draft.extend({ renamed: renamedSchema.optional() }),
    async handle({ runtime, identity, params, body }) {
      const { reviewDraft } = await import('../../../authoring/review/review-draft.ts');
      const { server } = await new Publisher(runtime).check(params.id, body.source);
      const dependents = server ? dependentsOf(runtime, server, body.renamed) : [];
      return {
        ...(await reviewDraft(runtime, params.id, body.source)),
        refusal: server && new Publisher(runtime).refusal(server, identity, 'save'),
        dependents: dependents.map(({ update, ...dependent }) => ({ ...dependent, updatable: update !== undefined })),
      };
    },
  }),

  route('POST /api/editor/files/:id/debug', {
    role: 'editor',
    // `caller` is a caller's id, and `run` the record that it was taken from.
    body: draft.extend({ request: z.string(), caller: z.string().optional(), run: z.string().optional() }),
    async handle({ runtime, identity, params, body, signal, request: http }) {
      const request = readToolCall(parseJsonBody(body.request, runtime.limits, http.getDecorator('allowance')).value);
      const recorded = body.caller && body.run ? (await runtime.store.runs.get(body.run))?.caller : undefined;
      const caller = body.caller ? await debugCaller(runtime, identity, body.caller, recorded) : identity;
      const cancellation = new Cancellation();
      signal.addEventListener('abort', () =>
        cancellation.cancel(new PatchbayError('cancelled', 'The debug run was stopped.')),
      );
      const call = {
        args: request.params.arguments ?? {},
        identity: caller,
        // The record must not pass for something that the chosen caller did.
        client: { via: 'console', ...(body.caller && { name: identity.caller.name ?? identity.caller.id }) },
        request,
        cancellation,
      };
      const source = await runnableDraft(new Publisher(runtime), params.id, enabled(body.source), request.params.name);
      const { runId } = await new Publisher(runtime).debug(params.id, source, request.params.name, call, identity);
      return recordOf(runtime, runId, identity);
    },
  }),

  route('GET /api/editor/files/:id/recorded-calls/:run', {
    role: 'viewer',
    handle: async ({ runtime, identity, params }) => ({
      call: await recordedCall(runtime, params.id, await recordOf(runtime, params.run, identity)),
    }),
  }),

  route('POST /api/editor/files/:id/test-connection', {
    role: 'editor',
    body: z.object({ name: z.string().min(1), settings: z.record(z.string(), z.unknown()) }),
    async handle({ runtime, identity, params, body }) {
      try {
        // A file with this connection alone, so that a half-written step elsewhere does not stand in the way.
        const source = applyEdits('', [{ op: 'set', path: ['connections', body.name], value: body.settings }]);
        const server = await new Publisher(runtime).draft(params.id, source, identity);
        try {
          return { found: runtime.secrets.mask((await server.definition?.connections[0]?.get().test()) ?? '') };
        } finally {
          await server.retire();
        }
      } catch (thrown) {
        // Line numbers would be those of the file above, which nobody sees.
        const { code, message, details } = toPatchbayError(thrown);
        const problems = (details?.problems as Problem[] | undefined)?.map((each) => `${each.message} ${each.remedy}`);
        const placeless = problems?.join('\n') ?? message.replace(/^\S+:\d+:\d+: error: /, '');
        throw new PatchbayError(code === 'forbidden' ? code : 'failed', runtime.secrets.mask(placeless));
      }
    },
  }),

  route('POST /api/editor/preview', {
    role: 'editor',
    body: z.object({ template: z.string(), run: z.string(), variables: z.record(z.string(), z.string()) }),
    async handle({ runtime, identity, body }) {
      return previewTemplate(
        body.template,
        runScope(await recordOf(runtime, body.run, identity), body.variables),
        runtime.limits,
      );
    },
  }),
];
