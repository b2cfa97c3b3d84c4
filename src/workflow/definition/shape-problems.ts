import { z } from 'zod';
import { suggestName } from '../../base/nearest-name.ts';
import type { Path, Report } from '../../base/source-place.ts';

type Issue = z.core.$ZodIssue;

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map of keys and values',
  record: 'a map of keys and values',
};

/** Marks a message that zod left to us, as opposed to one that a schema states. */
const OURS = '\0';

/** Parses a part of a file, and reports each fault in words for the file's author. */
export function checkShape<Shape>(
  schema: z.ZodType<Shape>,
  value: unknown,
  path: Path,
  report: Report,
): Shape | undefined {
  // Compiling a parser for each schema costs more than it saves on files of a usual size.
  const result = schema.safeParse(value, { jitless: true, reportInput: true, error: markOurs });
  if (result.success) return result.data;
  for (const issue of result.error.issues) reportIssue(issue, path, report);
  return undefined;
}

/** The valid keys are known only while parsing, so they travel in the message. */
function markOurs(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'unrecognized_keys' && issue.inst instanceof z.ZodObject) {
    return OURS + Object.keys(issue.inst.shape).join(OURS);
  }
  return ['invalid_type', 'invalid_value', 'invalid_union'].includes(issue.code) ? OURS : undefined;
}

function reportIssue(issue: Issue, base: Path, report: Report): void {
  const path = [...base, ...issue.path.map((segment) => (typeof segment === 'number' ? segment : String(segment)))];
  const subject = subjectOf(path);
  const ours = issue.message.startsWith(OURS);
  if (issue.code === 'unrecognized_keys') {
    const valid = ours ? issue.message.slice(1).split(OURS) : [];
    for (const key of issue.keys)
      report([...path, key], `Unknown key "${key}".`, suggestName(key, valid) || 'Remove it.');
  } else if (!ours) {
    const reason = (issue.code === 'invalid_key' && issue.issues[0]?.message) || issue.message;
    report(path, `${subject} is not valid.`, /[.?]$/.test(reason) ? reason : `${reason}.`);
  } else if (issue.input === undefined) {
    report(path, `${subject} is missing.`, 'Add it.');
  } else if (issue.code === 'invalid_value') {
    const given = typeof issue.input === 'object' ? JSON.stringify(issue.input) : String(issue.input);
    report(path, `${subject} cannot be "${given}".`, suggestName(given, issue.values.map(String)));
  } else {
    const branches = issue.code === 'invalid_union' ? issue.errors : [[{ ...issue, path: [] }]];
    const fitting = branches.filter((issues) => !issues.some(isWrongType)).sort((a, b) => a.length - b.length)[0];
    if (fitting) for (const inner of fitting) reportIssue(inner, path, report);
    else reportWrongType(branches.flat(), issue.input, path, report);
  }
}

const isWrongType = (issue: Issue): boolean => issue.code === 'invalid_type' && issue.path.length === 0;

function reportWrongType(issues: Issue[], input: unknown, path: Path, report: Report): void {
  const wanted = new Set(issues.flatMap((issue) => (issue.code === 'invalid_type' ? [issue.expected] : [])));
  const names = [...wanted].map((type) => TYPE_NAMES[type] ?? type).join(' or ') || 'something else';
  const given = input === null ? 'empty' : TYPE_NAMES[Array.isArray(input) ? 'array' : typeof input];
  report(path, `${subjectOf(path)} must be ${names}, but it is ${given}.`, remedyFor(input, wanted));
}

function remedyFor(input: unknown, wanted: Set<string>): string {
  if (input === null) return 'Give it a value.';
  if (Array.isArray(input) && (wanted.has('record') || wanted.has('object')))
    return 'Write each entry as "its_name: …", with no "-" in front and no [ ] around.';
  if (typeof input !== 'string')
    return typeof input !== 'object' && wanted.has('string') ? 'Put it in quotes.' : 'Change it.';
  if (wanted.has('boolean') && /^(true|false|yes|no|on|off)$/i.test(input)) return 'Write true or false, unquoted.';
  return (wanted.has('number') || wanted.has('int')) && /^-?[\d.]+$/.test(input) ? 'Remove the quotes.' : 'Change it.';
}

function subjectOf(path: Path): string {
  const last = path.at(-1);
  if (last === undefined) return 'The file';
  return typeof last === 'number' ? `Item ${last + 1} of "${path.at(-2)}"` : `"${last}"`;
}
