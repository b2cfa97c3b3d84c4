import { toast } from 'sonner';
import type { Approval, Question } from '../../../src/calls/durable/types.ts';
import { ApiError, api } from '../api/client.ts';
import { refresh, useSingleMutation } from '../api/hooks.ts';
import { useFormat } from '../i18n/format.ts';
import { errorText } from '../i18n/server-messages.ts';
import { useMayControl } from '../runs/use-may-control.ts';
import { LASTING } from '../ui/toast-options.ts';
import { ApprovedCall } from './approved-call.tsx';
import { useMessages } from './messages.ts';
import { QuestionForm, type Verdict } from './question-form.tsx';

const LOOK_AFTER_MS = [0, 100, 200, 400];

const isGone = (error: Error | null): boolean =>
  error instanceof ApiError && ['conflict', 'expired', 'not_found'].includes(error.code);

/** A yes is stored before the run takes it up, and the run may then be refused. Gives its error if it fails at once. */
async function promptFailure(id: string) {
  for (const pause of LOOK_AFTER_MS) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    const run = await api('GET /api/runs/:id', { params: { id } }).catch(() => undefined);
    if (run?.status !== 'waiting' && run?.status !== 'running') return run?.error;
  }
}

interface RunQuestionProps {
  run: Approval['run'];
  question: Question;
  /** Takes no answer for now. */
  paused?: boolean;
}

export function RunQuestion({ run, question, paused }: RunQuestionProps) {
  const t = useMessages();
  const format = useFormat();
  const { approvers, call } = question;
  const mayControl = useMayControl(run);
  const mayAnswer = approvers ? !!call : mayControl;
  const deadline = format.relative(question.expiresAt) + (approvers ? ` (${format.dateTime(question.expiresAt)})` : '');
  const notYours = approvers ? t.forApprovers(Object.values(approvers).flat().join(', ')) : t.notYours;
  const answer = useSingleMutation({
    async mutationFn({ approved, content, reason }: Verdict) {
      const body = { key: question.key, action: approved ? 'accept' : 'decline', content, reason } as const;
      await api('POST /api/approvals/:run', { params: { run: run.id }, body });
      return approved ? promptFailure(run.id) : undefined;
    },
    onSuccess(failure, { approved }) {
      if (failure) toast.error(t.failed(`${run.server}/${run.tool}`), { description: errorText(failure), ...LASTING });
      else toast.success(approved ? t.approved : t.denied);
    },
    onError(error) {
      // The question is about to leave the page, and would take the reason with it.
      if (isGone(error)) toast.error(error.message, LASTING);
    },
    onSettled: () => void refresh('GET /api/approvals', 'GET /api/runs/:id'),
  });
  const isOpen = mayAnswer && !paused && !answer.isPending && !answer.isSuccess;
  return (
    <QuestionForm
      id={`${run.id} ${question.key}`}
      // The arguments have their own table.
      message={call ? question.message.replace(` with ${call.arguments}?`, '?') : question.message}
      schema={question.schema}
      expiresAt={question.expiresAt}
      note={mayAnswer ? t.expires(deadline) : notYours}
      takesReason={!!call}
      error={isGone(answer.error) ? undefined : answer.error?.message}
      readOnly={!mayAnswer || isGone(answer.error)}
      onAnswer={isOpen ? answer.mutate : undefined}
    >
      {call && <ApprovedCall call={call} />}
    </QuestionForm>
  );
}
