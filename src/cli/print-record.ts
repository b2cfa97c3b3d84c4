import { writeJson } from '../base/exact-json.ts';
import type { RunRecord, StepRecord } from '../store/run-record.ts';
import { printable } from './output.ts';

export function formatMilliseconds(milliseconds: number | null): string {
  if (milliseconds === null) return '-';
  return milliseconds < 1000
    ? `${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)} ms`
    : `${(milliseconds / 1000).toFixed(1)} s`;
}

const indent = (text: string, spaces: number): string => text.replace(/^/gm, ' '.repeat(spaces));

export function printRecord(record: RunRecord): void {
  const { caller, client, error } = record;
  const facts = {
    Run: `${record.id}${record.debug ? ' (debug)' : ''}`,
    Tool: `${record.server}/${record.tool}${record.version === null ? '' : `, version ${record.version}`}`,
    Via: record.calledOn && `${record.calledOn}, which includes the tool`,
    Status: record.status,
    Started: `${record.startedAt}, took ${formatMilliseconds(record.durationMs)}`,
    Caller: [caller.name, caller.email, caller.id]
      .filter((part, at, parts) => part && parts.indexOf(part) === at)
      .join(', '),
    Client: [client.name, client.version, `via ${client.via}`, client.protocolVersion].filter(Boolean).join(' '),
    Parent: record.parent,
    Chat: record.conversation,
    Error: error && `${error.message} (${error.code})`,
  };
  const lines = Object.entries(facts).flatMap(([name, value]) => (value ? [`${name.padEnd(8)} ${value}`] : []));
  lines.push(
    '',
    record.requestShortened ? 'Request (refused, so only its start was kept)' : 'Request',
    indent(writeJson(record.request, 2), 2),
  );
  if (record.steps.length > 0) lines.push('', 'Steps', ...record.steps.flatMap(stepLines));
  if (record.stepsOmitted) lines.push(`  … and ${record.stepsOmitted} more, past limits.recordSteps`);
  if (record.result)
    lines.push(
      '',
      record.resultShortened ? 'Result (the caller got a shortened one)' : 'Result',
      indent(writeJson(record.result, 2), 2),
    );
  console.log(printable(lines.join('\n')));
}

function stepLines(step: StepRecord): string[] {
  const name = step.id + (step.items ?? []).map((item) => `[${item}]`).join('');
  const notes = [
    step.kind,
    step.status,
    formatMilliseconds(step.durationMs),
    step.cached && 'cached',
    step.childRun && `run ${step.childRun}`,
  ];
  const details = [
    step.input !== null && `input    ${writeJson(step.input)}`,
    ...(step.retries ?? []).map(
      ({ error, pauseMs }, at) => `try ${at + 1}    ${error.message} Tried again after ${formatMilliseconds(pauseMs)}.`,
    ),
    ...(step.logs ?? []).map((line) => `log      ${line}`),
    step.status === 'ok' && `output   ${writeJson(step.output)}`,
    step.error && `error    ${step.error.message} (${step.error.code})`,
  ];
  return [
    `  ${name}: ${notes.filter(Boolean).join(', ')}`,
    ...details.flatMap((line) => (line ? [indent(line, 4)] : [])),
  ];
}
