import { EventEmitter, on } from 'node:events';
import { z } from 'zod';
import type { Identity } from '../../../access/identity.ts';
import { Cancellation } from '../../../base/cancellation.ts';
import { PatchbayError } from '../../../base/errors.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import type { Chat } from '../../chat/chat.ts';
import type { ChatEvent, ChatReply, ChatRequest } from '../../chat/types.ts';
import { route } from '../route.ts';

const CLOSED = 'The connection closed, which stopped the reply. A write that had begun may have happened.';

const chatOf = async (runtime: Runtime): Promise<Chat> => (await import('../../chat/chat.ts')).Chat.of(runtime);

const ids = z.array(z.string()).max(100).optional();

export const chatRoutes = [
  route('POST /api/chat', {
    role: 'caller',
    body: z.strictObject({
      message: z.string().optional(),
      conversation: z.string().optional(),
      approve: ids,
      deny: ids,
      answers: z.record(z.string(), z.record(z.string(), z.unknown())).optional(),
      resume: z.boolean().optional(),
      detach: z.boolean().optional(),
    }),
    async handle({ runtime, identity, body, request, signal }): Promise<ChatReply | AsyncIterable<ChatEvent>> {
      const cancellation = new Cancellation();
      const onClose = (): unknown => body.detach || cancellation.cancel(new PatchbayError('cancelled', CLOSED));
      if (signal.aborted) onClose();
      signal.addEventListener('abort', onClose);
      const chat = await chatOf(runtime);
      if (request.headers.accept?.includes('text/event-stream')) return streamReply(chat, body, identity, cancellation);
      return chat.send(body, { identity, cancellation });
    },
  }),
  route('GET /api/chat/model', {
    role: 'caller',
    handle: async ({ runtime }) => (await chatOf(runtime)).modelStatus(),
  }),
  route('GET /api/conversations', {
    role: 'caller',
    query: z.strictObject({
      limit: z.coerce.number().int().min(1).max(200).default(50),
      before: z.iso.datetime().optional(),
    }),
    handle: async ({ runtime, identity, query }) =>
      (await chatOf(runtime)).conversations.list(identity.caller.id, query.limit, query.before),
  }),
  route('GET /api/conversations/:id', {
    role: 'caller',
    handle: async ({ runtime, identity, params }) =>
      (await chatOf(runtime)).conversations.get(params.id, identity.caller.id),
  }),
  route('DELETE /api/conversations/:id', {
    role: 'caller',
    handle: async ({ runtime, identity, params }) => (await chatOf(runtime)).remove(params.id, identity),
  }),
  route('POST /api/conversations/:id/stop', {
    role: 'caller',
    handle: async ({ runtime, identity, params }) => (await chatOf(runtime)).stop(params.id, identity),
  }),
];

/** Resolves only once the request is accepted, so that a refusal keeps its HTTP status. */
async function streamReply(
  chat: Chat,
  request: ChatRequest,
  identity: Identity,
  cancellation: Cancellation,
): Promise<AsyncIterable<ChatEvent>> {
  const emitter = new EventEmitter();
  const events = on(emitter, 'event', { close: ['end'] });
  const reply = chat
    .send(request, { identity, cancellation, onEvent: (event) => emitter.emit('event', event) })
    .finally(() => emitter.emit('end'));
  await Promise.race([reply, new Promise((accepted) => emitter.once('event', accepted))]);
  return (async function* () {
    for await (const [event] of events) yield event;
    yield { type: 'done', ...(await reply) };
  })();
}
