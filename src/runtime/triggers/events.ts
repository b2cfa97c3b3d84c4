import { describeApprovers } from '../../access/approvers.ts';
import type { PlainObject } from '../../base/exact-json.ts';
import { approvalLink } from '../../calls/durable/pending.ts';
import type { AllowRule } from '../../workflow/definition/rule-schema.ts';

// What `event` holds for each `on`. Every one has a `summary` that can be posted as it is.

/** A tool's failures in a row. */
export interface Failures {
  server: string;
  tool: string;
  count: number;
  since: number;
  /** The commonest first. */
  errors: { code: string; message: string; count: number; run: string }[];
  /** When a call last failed, and when one first succeeded after that. */
  failedAt: number;
  succeededAt?: number;
}

export interface AskedQuestion {
  server: string;
  tool: string;
  run: string;
  caller: string;
  message: string;
  approvers: AllowRule | null;
  expiresAt: number;
}

const iso = (time: number): string => new Date(time).toISOString();

function event(type: string, sentence: string, link: string, facts: PlainObject): PlainObject {
  return { type, summary: `${sentence}\n${link}`, link, time: iso(Date.now()), ...facts };
}

export function toolFailing(baseUrl: string, { server, tool, count, since, errors: [error] }: Failures): PlainObject {
  const failed = count === 1 ? 'has failed' : `has failed ${count} times in a row`;
  const link = `${baseUrl}/runs?${new URLSearchParams({ server, tool, status: 'error' })}`;
  const facts = { server, tool, count, since: iso(since), error: error?.message, code: error?.code, run: error?.run };
  return event('tool.failing', `${server}/${tool} ${failed}: ${error?.message}`, link, facts);
}

export function toolRecovered(baseUrl: string, { server, tool, count, since }: Failures): PlainObject {
  const sentence = `${server}/${tool} works again, after ${count === 1 ? 'a failure' : `${count} failures`}.`;
  const link = `${baseUrl}/runs?${new URLSearchParams({ server, tool })}`;
  return event('tool.recovered', sentence, link, { server, tool, count, since: iso(since) });
}

export function serviceDown(baseUrl: string, server: string, error: string): PlainObject {
  const sentence = `The service ${server} is down. ${error}`.trimEnd();
  return event('service.down', sentence, `${baseUrl}/services/${server}`, { server, error });
}

export function questionAsked(baseUrl: string, question: AskedQuestion): PlainObject {
  const { server, tool, run, caller, message, approvers, expiresAt } = question;
  const wanted = approvers ? `the approval of ${describeApprovers(approvers)}` : 'an answer';
  const sentence = `${server}/${tool}, called by ${caller}, waits for ${wanted}: ${message}`;
  return event('question.asked', sentence, approvalLink(baseUrl, run), { ...question, expiresAt: iso(expiresAt) });
}
