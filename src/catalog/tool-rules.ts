import { matchesItem } from '../base/glob.ts';
import type { Adjustment, ToolRule } from '../workflow/definition/rule-schema.ts';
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
  const stepId = tool.confirm ? `confirm_${adjustments.length + 1}` : 'confirm';
  return { ...withConfirmAndTask(tool, { confirm }, stepId), adjustments };
}

/** A tool as this server's `toolRules` leave it. Where rules disagree, the later one wins. */
export function withToolRules(entry: PublishedTool, server: LiveServer): PublishedTool {
  const item = { name: entry.listing.name, key: entry.key };
  const rules = Object.entries(server.settings.toolRules ?? {}).flatMap(([glob, rule]) =>
    matchesItem(glob, item) ? [rule] : [],
  );
  if (rules.length === 0) return entry;
  const last = <Key extends keyof ToolRule>(key: Key) => rules.findLast((rule) => rule[key] !== undefined)?.[key];
  let { tool } = entry;
  const pick = last('pick');
  if (pick) tool = adjust(tool, { pick });
  // Only `false` lifts an earlier rule's question: a plain `true` must not take the place of one for approvers.
  for (const { confirm } of rules.slice(rules.findLastIndex((rule) => rule.confirm === false) + 1))
    if (confirm) tool = adjust(tool, { confirm });
  const description = last('description') ?? entry.listing.description;
  const listing = { ...entry.listing, description, outputSchema: tool.listing.outputSchema };
  return { ...entry, tool, listing, hidden: entry.hidden || last('hidden') };
}
