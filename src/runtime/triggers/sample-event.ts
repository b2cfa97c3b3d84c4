import type { PlainObject } from '../../base/exact-json.ts';
import type { EventName } from '../../workflow/definition/trigger-kinds.ts';
import { questionAsked, serviceDown, toolFailing, toolRecovered } from './events.ts';
import { scheduleEvent } from './scheduler.ts';

/** For trying a trigger. */
export function sampleEvent(baseUrl: string, server: string, type: 'schedule' | 'webhook' | EventName): PlainObject {
  const now = Date.now();
  if (type === 'schedule') return scheduleEvent(now, false);
  if (type === 'webhook')
    return { type: 'webhook', time: new Date(now).toISOString(), headers: {}, query: {}, body: {} };
  const [tool, run, message] = ['sample_tool', 'sample', 'This is a sample.'];
  if (type === 'service.down') return serviceDown(baseUrl, server, message);
  if (type === 'question.asked') {
    const approvers = { users: ['approver@example.com'] };
    return questionAsked(baseUrl, { server, tool, run, message, approvers, caller: 'someone', expiresAt: now });
  }
  const errors = [{ code: 'upstream_error', message, count: 3, run }];
  const describe = type === 'tool.failing' ? toolFailing : toolRecovered;
  return describe(baseUrl, { server, tool, count: 3, since: now, failedAt: now, errors });
}
