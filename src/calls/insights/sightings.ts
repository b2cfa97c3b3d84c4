import type { ScannedRun } from '../../store/run-digests.ts';
import type { FindingKind } from './types.ts';

/** One thing in one run that may add up to a finding. */
export interface Sighting {
  kind: FindingKind;
  subject: string;
  example?: string;
}

const LONGEST = { subject: 2000, example: 2000, error: 300 };
/** As `describeFaults` writes them. */
const FAULT = /^"(.*?)" (is not a known field)?/;
/** A quoted name is matched too, so that digits in it are kept. */
const LITERAL = /("[^"]*"|`[^`]*`)|'(?:[^']|'')*'|(?<![\p{L}\p{N}_$])\d+(?:\.\d+)?/gu;

export const hasFailed = ({ status }: ScannedRun): boolean => status === 'error' || status === 'interrupted';

/** Queries that differ only in their values, case or layout have one shape. */
export const queryShape = (query: string): string =>
  query
    .replace(LITERAL, (_literal, name: string | undefined) => name ?? '?')
    .toLowerCase()
    .replace(
      /\s*([,()]|[<>=!]+)\s*/g,
      (_all, sign: string) => ({ ',': ', ', '(': '(', ')': ') ' })[sign] ?? ` ${sign} `,
    )
    .replace(/\?(?:, \?)+/g, '?')
    .replace(/\s+/g, ' ')
    .replace(/ ([,)])/g, '$1')
    .replace(/^ |[ ;]+$/g, '');

/** The name of a tool that the run tried to call, and that does not exist. */
export function unknownName({ tool, parent, head, body }: ScannedRun): string | undefined {
  if (head.insight?.unknownTool) return head.insight.unknownTool;
  const error = body.error ?? head.error;
  if (!error || error.step || parent) return undefined;
  const tried = error.details?.unknownTool;
  return typeof tried === 'string' ? tried.slice(0, 200) : error.code === 'unknown_tool' ? tool : undefined;
}

export function sightingsIn(run: ScannedRun): Sighting[] {
  const { head, body } = run;
  const seen: Sighting[] = [];
  const add = (kind: FindingKind, text: string, example?: string): void => {
    const subject = text.slice(0, LONGEST.subject);
    if (!seen.some((other) => other.kind === kind && other.subject === subject))
      seen.push({ kind, subject, example: example?.slice(0, LONGEST.example) });
  };
  const error = body.error ?? head.error;
  if (hasFailed(run)) add('errors_rose', String(head.version), error?.message.slice(0, LONGEST.error));
  if (head.resultShortened) add('result_cut', '');
  const faults = error?.code === 'invalid_arguments' && !error.step && error.details?.faults;
  for (const fault of Array.isArray(faults) ? faults.map(String) : []) {
    const [, field, isUnknown] = FAULT.exec(fault) ?? [];
    if (field) add(isUnknown ? 'invented_argument' : 'wrong_argument', field.replace(/\[\d+]/g, '[]'), fault);
  }
  for (const name of head.unknownArguments ?? []) add('invented_argument', name);
  for (const { insight, status } of [{ insight: head.insight, status: run.status }, ...(body.steps ?? [])]) {
    const { emptySearch, query } = insight ?? {};
    if (typeof emptySearch === 'string') add('empty_search', emptySearch.trim().replace(/\s+/g, ' ').toLowerCase());
    if (typeof query === 'string' && status === 'ok') add('repeated_query', queryShape(query), query);
  }
  return seen;
}
