import type { PlainObject } from '../../base/plain-object.ts';
import { questionAsked, serviceDown, toolFailing, toolRecovered } from './events.ts';
import type { LiveTrigger } from './live-trigger.ts';
import { scheduleEvent } from './scheduler.ts';

/** An event of the shape that this trigger gets, for trying it. */
export function sampleEvent(baseUrl: string, { kind, settings, server: { id: server } }: LiveTrigger): PlainObject {
  const now = Date.now();
  if (kind === 'schedule') return scheduleEvent(now, false);
  if (kind === 'webhook')
    return { type: 'webhook', time: new Date(now).toISOString(), headers: {}, query: {}, body: {} };
  const [tool, run, message] = ['sample_tool', 'sample', 'This is a sample.'];
  if (settings.on === 'service.down') return serviceDown(baseUrl, server, message);
  if (settings.on === 'question.asked') {
    const approvers = { users: ['approver@example.com'] };
    return questionAsked(baseUrl, { server, tool, run, message, approvers, caller: 'someone', expiresAt: now });
  }
  const errors = [{ code: 'upstream_error', message, count: 3, run }];
  const describe = settings.on === 'tool.failing' ? toolFailing : toolRecovered;
  return describe(baseUrl, { server, tool, count: 3, since: now, failedAt: now, errors });
}
