import type { CallToolResult } from '@modelcontextprotocol/server';
import { describeApprovers } from '../../access/approvers.ts';
import { resultTool } from '../../catalog/waiting-tools.ts';
import type { OpenQuestion } from './questions.ts';
import type { StoredCall } from './run-states.ts';

export const howToFetch = (handle: string): string =>
  `For the result, call the tool ${resultTool.name} with ${JSON.stringify({ run: handle })}.`;

export const approvalLink = (baseUrl: string, id: string): string => `${baseUrl}/approvals?run=${id}`;

export function waitingNotice(baseUrl: string, id: string, [first]: OpenQuestion[]): string {
  const until = new Date(first?.expiresAt ?? 0).toISOString();
  if (first?.secondPerson) {
    const who = describeApprovers(first.secondPerson.approvers);
    return `It needs the approval of ${who}, other than the caller. They can give it until ${until} at ${approvalLink(baseUrl, id)}`;
  }
  const where = `in the approvals inbox at ${baseUrl}/approvals, or with "patchbay runs answer ${id}"`;
  return `The run is waiting for an answer to: ${first?.request.params?.message}\nAn admin can answer until ${until}, ${where}.`;
}

/** What a model is told in place of the result. */
export function pendingResult(
  baseUrl: string,
  id: string,
  handle: string,
  open: OpenQuestion[],
  { hasOutputSchema }: StoredCall,
): CallToolResult {
  const summary = open.length > 0 ? waitingNotice(baseUrl, id, open) : 'The run is still going.';
  const text = `Not finished. ${summary}\n${howToFetch(handle)} Calling the first tool again would start a second run.`;
  return {
    content: [{ type: 'text', text }],
    // Clients refuse a successful result that lacks the structured content which its tool promises.
    ...(hasOutputSchema && { isError: true }),
    _meta: { 'patchbay/pending': { run: id, status: open.length > 0 ? 'waiting' : 'running', handle } },
  };
}
