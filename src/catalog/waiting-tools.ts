import type { CallToolResult } from '@modelcontextprotocol/server';
import type { PlainObject } from '../base/exact-json.ts';
import { writeJson } from '../base/exact-json.ts';
import { type AllowRule, approversIn } from '../workflow/definition/rule-schema.ts';
import type { ToolSettings } from '../workflow/definition/server-schema.ts';
import { askPerson } from '../workflow/engine/ask-client.ts';
import { missingCapability } from '../workflow/engine/client-requests.ts';
import { argumentChecker } from '../workflow/json-schema/schema-validator.ts';
import type { Tool } from '../workflow/tools/operation.ts';
import { singleStep } from '../workflow/tools/single-step.ts';
import type { Composition } from './composition.ts';
import { type PublishedTool, publish } from './endpoint.ts';
import type { LiveServer } from './live-server.ts';
import { questionName } from './tool-approvers.ts';

export const TASKS_EXTENSION = 'io.modelcontextprotocol/tasks';

const confirmStep = (id: string, approvers: AllowRule | undefined) =>
  singleStep(
    'confirm',
    'none',
    (input: { message: string }, context) => askPerson(input, context),
    { retry: undefined, id, path: id },
    { gate: true, approvers },
  );

/** Applies a tool's `confirm` and `task`. The question comes first, so a no starts no task. */
export function withConfirmAndTask(
  tool: Tool,
  { confirm, task }: Pick<ToolSettings, 'confirm' | 'task'>,
  stepId = 'confirm',
): Tool {
  if (!confirm && !task) return tool;
  const approvers = approversIn(confirm);
  const ask = confirmStep(stepId, approvers);
  // A `call` step or a resumed run may have reached another caller's variant, whose title is theirs.
  const title = (tool.shownTo ? undefined : tool.listing.title) ?? tool.name;
  return {
    ...tool,
    confirm: tool.confirm || confirm === true,
    approvers: { ...tool.approvers, ...(approvers && { [questionName({ kind: 'confirm', id: stepId })]: approvers }) },
    usesClient: true,
    waits: true,
    async run(args, run) {
      if (task === 'required' && run.client?.tasks === false)
        throw missingCapability('tasks', { extensions: { [TASKS_EXTENSION]: {} } });
      const given = Object.keys(args).length > 0 ? ` with ${writeJson(args)}` : '';
      if (confirm) await ask({ message: `Run "${title}"${given}?` }, run);
      if (task) await run.becomeTask();
      return tool.run(args, run);
    },
  };
}

const verdicts = new WeakMap<Composition, WeakMap<Tool, boolean>>();

/** Whether a tool, or one that it calls, asks a question or is a task. Only then are its steps checkpointed. */
export function mayWait(tool: Tool, composition: Composition): boolean {
  if (tool.waits || !tool.calls?.length) return !!tool.waits;
  const known = verdicts.get(composition) ?? new WeakMap<Tool, boolean>();
  let verdict = known.get(tool);
  if (verdict === undefined) {
    const reached = new Set([tool]);
    for (const { calls = [] } of reached)
      for (const reference of calls) reached.add(composition.find(reference)?.tool ?? tool);
    verdict = [...reached].some(({ waits }) => waits);
    verdicts.set(composition, known.set(tool, verdict));
  }
  return verdict;
}

const NAME = 'get_run_result';
const INPUT = {
  type: 'object' as const,
  properties: { run: { type: 'string', description: 'The value that the unfinished call gave for "run".' } },
  required: ['run'],
};

/** For clients that can call tools and nothing else. */
export const resultTool: Tool = {
  name: NAME,
  key: NAME,
  usesClient: true,
  listing: {
    name: NAME,
    description: 'Gives the result of an earlier call that was still running, or waiting for approval.',
    inputSchema: INPUT,
    annotations: { readOnlyHint: true, openWorldHint: false },
  },
  check: argumentChecker(NAME, INPUT),
  async run(args: PlainObject, run) {
    return (await run.fetchResult(String(args.run))) as CallToolResult;
  },
};

/** Lists `get_run_result` beside tools that may outlive their call, for whoever may use one of them. */
export function withResultTool(
  composition: Composition,
  server: LiveServer,
  entries: readonly PublishedTool[],
): readonly PublishedTool[] {
  const waiting = entries.filter(({ tool }) => mayWait(tool, composition));
  if (waiting.length === 0 || entries.some(({ listing }) => listing.name === NAME)) return entries;
  const usableBy: PublishedTool['usableBy'] = (identity) => waiting.some((entry) => entry.usableBy(identity));
  return [...entries, publish(resultTool, server, usableBy)];
}
