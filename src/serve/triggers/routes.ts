import { z } from 'zod';
import { Publisher } from '../../authoring/publish/publisher.ts';
import { PatchbayError } from '../../base/errors.ts';
import { writeJson } from '../../base/exact-json.ts';
import { toolRequest } from '../../runtime/triggers/fire.ts';
import { runNow } from '../../runtime/triggers/run-now.ts';
import { sampleEvent } from '../../runtime/triggers/sample-event.ts';
import { triggerStatuses } from '../../runtime/triggers/trigger-status.ts';
import { formatProblem, isError } from '../../workflow/definition/problems.ts';
import { EVENT_NAMES } from '../../workflow/definition/trigger-kinds.ts';
import { route } from '../api/route.ts';

const UPCOMING = 5;

const event = z.record(z.string(), z.unknown());

export const triggerRoutes = [
  route('GET /api/triggers', { role: 'viewer', handle: ({ runtime }) => triggerStatuses(runtime) }),

  route('POST /api/triggers/:id/:name/run', {
    role: 'editor',
    body: z.strictObject({ event: event.optional() }),
    handle: async ({ runtime, identity, params, body }) => ({
      run: await runNow(runtime, `${params.id}/${params.name}`, identity, body.event),
    }),
  }),

  route('GET /api/editor/schedule', {
    role: 'viewer',
    query: z.object({ schedule: z.string().max(500), timezone: z.string().max(100).optional() }),
    async handle({ query }) {
      const { Schedule } = await import('../../workflow/definition/schedule.ts');
      const read = Schedule.read(query.schedule, query.timezone || undefined);
      return read instanceof Schedule ? { timezone: read.timezone, next: read.upcoming(UPCOMING) } : { next: [] };
    },
  }),

  route('GET /api/editor/files/:id/sample-event', {
    role: 'viewer',
    query: z.object({ type: z.enum(['schedule', 'webhook', ...EVENT_NAMES]) }),
    handle: ({ runtime, params, query }) => sampleEvent(runtime.baseUrl, params.id, query.type),
  }),

  // The call that a draft's trigger would make for an event, for Debug to run.
  route('POST /api/editor/files/:id/trigger-call', {
    role: 'editor',
    body: z.object({ source: z.string(), name: z.string(), event }),
    async handle({ runtime, params, body }) {
      const { server, problems } = await new Publisher(runtime).check(params.id, body.source);
      const { triggers = [], tools = [] } = server?.definition ?? {};
      const trigger = triggers.find(({ name }) => name === body.name);
      if (!trigger) {
        const [problem] = problems.filter(isError).map(formatProblem);
        throw new PatchbayError('invalid_definition', problem ?? `The file has no trigger "${body.name}".`);
      }
      const args = trigger.argsFor(body.event);
      const key = tools.find(({ name }) => name === trigger.tool)?.key ?? trigger.tool;
      return { key, request: args && writeJson(toolRequest(trigger.tool, args), 2) };
    },
  }),
];
