import type { Command } from 'commander';
import { describeApprovers } from '../../access/approvers.ts';
import { type Identity, localIdentity } from '../../access/identity.ts';
import { PatchbayError } from '../../base/errors.ts';
import type { Peer } from '../../calls/call.ts';
import type { Answer, Question } from '../../calls/durable/types.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { printJson, printTable } from '../output.ts';
import { reportCommand, type WorkspaceOptions, withRuntime } from '../workspace-command.ts';
import { parseObject, printOutcome } from './call.ts';

interface AnswerOptions extends WorkspaceOptions {
  key?: string;
  reason?: string;
}

export function runActions(runs: Command): void {
  reportCommand(runs, 'waiting', 'list the questions that wait for an answer').action((options: WorkspaceOptions) =>
    withRuntime(options, (runtime) => listWaiting(runtime, options)),
  );
  reportCommand(runs, 'answer', "answer a waiting run's question, and print what comes of it")
    .argument('<run>')
    .argument('[answer]', 'yes, no, or the fields as a JSON object; without it, you are asked')
    .option('--key <key>', 'which question, if the run has several')
    .option('--reason <text>', "an approver's reason")
    .addHelpText('after', '\nTo answer as an approver, put your own key in PATCHBAY_KEY.')
    .action((id: string, given: string | undefined, options: AnswerOptions) =>
      withRuntime(options, (runtime) => answer(runtime, id, given, options)),
    );
  reportCommand(runs, 'cancel <run>', 'stop a run that is running or waiting').action(
    (id: string, options: WorkspaceOptions) =>
      withRuntime(options, async ({ durable }) => {
        const status = await durable.cancel(id, localIdentity());
        if (options.json) printJson({ run: id, status });
        else console.log(status === 'cancelled' ? `Cancelled ${id}.` : `Asked ${id} to stop. It is now "${status}".`);
      }),
  );
}

async function listWaiting(runtime: Runtime, options: WorkspaceOptions): Promise<void> {
  const approvals = await runtime.durable.listApprovals();
  if (options.json) return printJson(approvals);
  if (approvals.length === 0) return console.log('Nothing is waiting.');
  const rows = approvals.flatMap(({ run: { id, server, tool, caller }, questions }) =>
    questions.map(({ key, expiresAt, message, approvers }) => [
      id,
      key,
      `${server}/${tool}`,
      caller.name ?? caller.id,
      `${expiresAt.slice(0, 19)}Z`,
      approvers ? `${message} (for ${describeApprovers(approvers)})` : message,
    ]),
  );
  printTable([['RUN', 'KEY', 'TOOL', 'CALLER', 'EXPIRES', 'QUESTION'], ...rows]);
}

async function answer(
  runtime: Runtime,
  runId: string,
  given: string | undefined,
  options: AnswerOptions,
): Promise<void> {
  const { RunWatcher } = await import('../../calls/durable/run-watcher.ts');
  const { terminalPeer } = await import('../terminal-question.ts');
  const [approval] = await runtime.durable.listApprovals(runId);
  if (!approval)
    throw new PatchbayError('conflict', `The run "${runId}" has no open question. See: patchbay runs show ${runId}`);
  const keys = approval.questions.map(({ key }) => key);
  const question = approval.questions.find(({ key }) => key === (options.key ?? keys[0]));
  const identity = await answererOf(runtime, question);
  // An approver is not asked the caller's own questions.
  const peer: Peer = question?.approvers ? {} : terminalPeer();
  if (given === undefined && !peer.ask)
    throw new PatchbayError(
      'invalid_request',
      `Give the answer: yes, no, or the fields, such as '{"reason": "late"}'.`,
    );
  if (given !== undefined && !options.key && keys.length > 1)
    throw new PatchbayError(
      'invalid_request',
      `The run has several questions. Name one with --key: ${keys.join(', ')}.`,
    );
  const watcher = new RunWatcher(await runtime.durable.load(), approval.run.id, {
    identity,
    client: { via: 'cli' },
    peer,
  });
  const outcome = await watcher.outcome(async () => {
    if (given === undefined) return;
    await runtime.durable.answerQuestion(
      runId,
      options.key ?? keys[0] ?? '',
      { ...(await parseAnswer(given, runtime)), reason: options.reason },
      identity,
    );
  });
  printOutcome(outcome, options);
  // A no that was given on purpose has done what was asked.
  if (outcome.error?.code === 'declined') process.exitCode = 0;
}

/** The terminal's own identity names no person, so an approver shows a key. */
async function answererOf({ access }: Runtime, question: Question | undefined): Promise<Identity> {
  if (!question?.approvers) return localIdentity();
  if (process.env.PATCHBAY_KEY) return access.keys.verify(process.env.PATCHBAY_KEY);
  const remedy = 'They answer under Approvals in the console, or here with their own key in PATCHBAY_KEY.';
  throw new PatchbayError('forbidden', `Only ${describeApprovers(question.approvers)} can answer this. ${remedy}`);
}

async function parseAnswer(given: string, runtime: Runtime): Promise<Answer> {
  if (/^(yes|no)$/i.test(given)) return { action: /^y/i.test(given) ? 'accept' : 'decline' };
  const remedy = `Give yes, no, or the fields as one JSON object in single quotes, such as '{"reason": "late"}'.`;
  return { action: 'accept', content: await parseObject(given, runtime, remedy) };
}
