import { matchesItem } from '../base/glob.ts';
import type { Adjustment, Confirm, ToolRule } from '../workflow/definition/rule-schema.ts';
import type { Tool } from '../workflow/tools/operation.ts';
import type { PublishedTool } from './endpoint.ts';
import type { LiveServer } from './live-server.ts';
import { withPick } from './pick/picked-tool.ts';
import { withConfirmAndTask } from './waiting-tools.ts';

/** The tool notes what was done to it, so that a run which is resumed can be given the same tool again. */
export function adjust(tool: Tool, adjustment: Adjustment): Tool {
  const adjustments = [...(tool.adjustments ?? []), adjustment];
  if ('pick' in adjustment) return { ...withPick(tool, adjustment.pick, adjustment.byCaller), adjustments };
  const { confirm } = adjustment;
  if (confirm === true && tool.confirm) return tool;
  // Checkpoints go by a step's id, so one answer must not stand for two questions.
  const asksAlready = tool.confirm || Object.keys(tool.approvers ?? {}).length > 0;
  const stepId = asksAlready ? `confirm_${adjustments.length + 1}` : 'confirm';
  return { ...withConfirmAndTask(tool, { confirm }, stepId), adjustments };
}

/** Only `false` lifts an earlier rule's question: a plain `true` must not take the place of one for approvers. */
export const confirmsOf = (rules: ToolRule[]): Confirm[] =>
  rules.slice(rules.findLastIndex((rule) => rule.confirm === false) + 1).flatMap(({ confirm }) => confirm || []);

/** A tool as this server's `toolRules` leave it. Where rules disagree, the later one wins. */
export function withToolRules(entry: PublishedTool, server: LiveServer): PublishedTool {
  const item = { name: entry.listing.name, key: entry.key, route: entry.tool.route };
  const rules = Object.entries(server.settings.toolRules ?? {}).flatMap(([glob, rule]) =>
    matchesItem(glob, item) ? [rule] : [],
  );
  if (rules.length === 0) return entry;
  const last = <Key extends keyof ToolRule>(key: Key) => rules.findLast((rule) => rule[key] !== undefined)?.[key];
  let { tool } = entry;
  const pick = last('pick');
  if (pick) tool = adjust(tool, { pick });
  for (const confirm of confirmsOf(rules)) tool = adjust(tool, { confirm });
  const description = last('description') ?? entry.listing.description;
  const listing = { ...entry.listing, description, outputSchema: tool.listing.outputSchema };
  return { ...entry, tool, listing, hidden: entry.hidden || last('hidden') };
}
