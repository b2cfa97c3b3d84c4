import type { Server, ServerContext } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { PatchbayError } from '../../base/errors.ts';
import type { PlainObject } from '../../base/exact-json.ts';
import { TASKS_EXTENSION } from '../../catalog/waiting-tools.ts';
import { capabilitiesIn, missingCapability } from '../../workflow/engine/client-requests.ts';
import type { Binding } from './bind-server.ts';
import { followsTasks, META } from './protocol.ts';
import { refuse } from './refuse.ts';
import { LONGEST_URI, originOf, uriTooLong } from './subscriptions.ts';
import type { TaskRequest } from './tasks.ts';
import { countedAgainstBudget } from './unanswered.ts';

type Tasks = typeof import('./tasks.ts');

const declaredIn = ({ mcpReq }: ServerContext): unknown => (mcpReq.envelope as PlainObject)[META.capabilities];

/** The methods of the tasks extension, which only 2026-07-28 has. */
export function bindTasks(server: Server, { runtime, identity, received }: Binding): void {
  const params = z.object({ taskId: z.string() });
  const handle = (
    method: string,
    answer: (tasks: Tasks, request: TaskRequest, context: ServerContext) => Promise<PlainObject>,
  ): void =>
    server.setRequestHandler(method, { params }, async ({ taskId }, context) => {
      if (!followsTasks(declaredIn(context)))
        refuse(missingCapability('tasks', { extensions: { [TASKS_EXTENSION]: {} } }));
      const answering = answer(await import('./tasks.ts'), { runtime, identity, taskId }, context);
      return answering.then((result) => countedAgainstBudget(result, received(context.mcpReq.id))).catch(refuse);
    });
  handle('tasks/get', ({ getTask }, request, context) => getTask(request, capabilitiesIn(declaredIn(context))));
  handle('tasks/update', ({ updateTask }, request, { mcpReq }) => updateTask(request, mcpReq.inputResponses ?? {}));
  handle('tasks/cancel', ({ cancelTask }, request) => cancelTask(request));
}

/** The methods by which a legacy client sets something for its later requests. */
export function bindPreferences(server: Server, binding: Binding): void {
  const preferences = () =>
    binding.preferences ??
    refuse(new PatchbayError('invalid_request', 'This needs a session. Initialise first, and send Mcp-Session-Id.'));
  const done = (change: Promise<void>): Promise<PlainObject> => change.then(() => ({}), refuse);
  server.setRequestHandler('logging/setLevel', ({ params }) => done(preferences().setLogLevel(params.level)));
  server.setRequestHandler('resources/unsubscribe', ({ params }) =>
    done(preferences().setSubscribed(params.uri, false)),
  );
  server.setRequestHandler('resources/subscribe', async ({ params: { uri } }) => {
    if (uri.length > LONGEST_URI) refuse(uriTooLong());
    if (!(await originOf(binding, uri).catch(refuse)))
      refuse(new PatchbayError('not_found', `There is no resource ${uri.slice(0, 500)}.`), uri);
    return done(preferences().setSubscribed(uri, true));
  });
}
