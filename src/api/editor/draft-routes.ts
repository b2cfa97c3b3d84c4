import { stringify } from 'yaml';
import { z } from 'zod';
import { Cancellation } from '../../base/cancellation.ts';
import { messageOf, PatchbayError, toPatchbayError } from '../../base/errors.ts';
import type { Problem } from '../../definition/problems.ts';
import { YamlFile } from '../../definition/yaml-file.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { route } from '../route.ts';
import { previewTemplate } from './preview.ts';
import { runScope } from './run-scope.ts';
import { runnableDraft, toolNames } from './runnable-draft.ts';

const draft = z.object({ source: z.string() });

const toolCall = z.looseObject({
  jsonrpc: z.literal('2.0'),
  method: z.literal('tools/call'),
  params: z.looseObject({ name: z.string(), arguments: z.record(z.string(), z.unknown()).optional() }),
});

function readToolCall(text: string): z.output<typeof toolCall> {
  let request: unknown;
  try {
    request = JSON.parse(text);
  } catch (error) {
    throw new PatchbayError('invalid_request', `The request is not JSON: ${messageOf(error)}.`);
  }
  const { error } = toolCall.safeParse(request);
  if (error) throw new PatchbayError('invalid_request', `This is not a tools/call request.\n${z.prettifyError(error)}`);
  return request as z.output<typeof toolCall>;
}

async function recordOf({ store }: Runtime, id: string) {
  const record = await store.runs.get(id);
  if (record) return record;
  throw new PatchbayError('not_found', `There is no record ${id}. It may be older than the records that are kept.`);
}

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
    async handle({ runtime, params, body }) {
      const { server, problems } = await runtime.publisher.check(params.id, body.source);
      return { problems, names: toolNames(server?.definition?.file ?? new YamlFile('', body.source)) };
    },
  }),

  route('POST /api/editor/files/:id/review', {
    role: 'editor',
    body: draft,
    async handle({ runtime, params, body }) {
      const { reviewDraft } = await import('../../review/review-draft.ts');
      return reviewDraft(runtime, params.id, body.source);
    },
  }),

  route('POST /api/editor/files/:id/debug', {
    role: 'editor',
    body: draft.extend({ request: z.string() }),
    async handle({ runtime, identity, params, body, signal }) {
      const request = readToolCall(body.request);
      const cancellation = new Cancellation();
      signal.addEventListener('abort', () =>
        cancellation.cancel(new PatchbayError('cancelled', 'The debug run was stopped.')),
      );
      const call = {
        args: request.params.arguments ?? {},
        identity,
        client: { via: 'console' },
        request,
        cancellation,
      };
      const source = await runnableDraft(runtime.publisher, params.id, body.source, request.params.name);
      const { runId } = await runtime.publisher.debug(params.id, source, request.params.name, call);
      return recordOf(runtime, runId);
    },
  }),

  route('POST /api/editor/files/:id/test-connection', {
    role: 'editor',
    body: z.object({ name: z.string().min(1), settings: z.record(z.string(), z.unknown()) }),
    async handle({ runtime, identity, params, body }) {
      try {
        // A file with this connection alone, so that a half-written step elsewhere does not stand in the way.
        const source = stringify({ connections: { [body.name]: body.settings } }, { lineWidth: 0 });
        const server = await runtime.publisher.draft(params.id, source, identity);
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
    async handle({ runtime, body }) {
      return previewTemplate(
        body.template,
        runScope(await recordOf(runtime, body.run), body.variables),
        runtime.limits,
      );
    },
  }),
];
