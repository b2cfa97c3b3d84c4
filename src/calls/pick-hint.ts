import type { CallToolResult } from '@modelcontextprotocol/server';
import { describeFields } from '../catalog/pick/fields.ts';
import { dataOf } from '../catalog/pick/picked-tool.ts';
import { mainList } from './cut-result.ts';
import type { Run } from './run.ts';

/** In characters. Past this, the hint costs little beside what it can save. */
export const WORTH_PICKING = 10_000;

/** A sentence that names the fields of a large value, for a call that could have had `pick`. Otherwise empty. */
export function pickHint(value: unknown, { operation }: Run): string {
  if (!operation.takesPick) return '';
  const fields = describeFields(mainList(value)?.items) || describeFields(value);
  return fields && `Next time, keep only what you need with "pick". The fields are: ${fields}. `;
}

export function withPickHint(result: CallToolResult, text: string, run: Run): CallToolResult {
  if (text.length <= WORTH_PICKING || result.isError || !run.operation.takesPick) return result;
  const hint = pickHint(dataOf(result), run).trim();
  return hint ? { ...result, content: [...result.content, { type: 'text', text: `[${hint}]` }] } : result;
}
