import { toast } from 'sonner';
import type { Approval, Question } from '../../../src/durable/types.ts';
import { useAction } from '../api/hooks.ts';
import { useFormat } from '../i18n/format.ts';
import { useMayControl } from '../runs/use-may-control.ts';
import { useMessages } from './messages.ts';
import { QuestionForm, type Verdict } from './question-form.tsx';

export function RunQuestion({ run, question }: { run: Approval['run']; question: Question }) {
  const t = useMessages();
  const format = useFormat();
  const mayAnswer = useMayControl(run);
  const answer = useAction('POST /api/approvals/:run', {
    refresh: ['GET /api/approvals', 'GET /api/runs/:id'],
    inlineError: true,
    onSuccess: (_, { body }) => toast.success(body.action === 'accept' ? t.approved : t.denied),
  });
  const send = ({ approved, content }: Verdict) =>
    answer.mutate({
      params: { run: run.id },
      body: { key: question.key, action: approved ? 'accept' : 'decline', content },
    });
  return (
    <QuestionForm
      message={question.message}
      schema={question.schema}
      note={mayAnswer ? t.expires(format.relative(question.expiresAt)) : t.notYours}
      error={answer.error?.message}
      onAnswer={mayAnswer && !answer.isPending ? send : undefined}
    />
  );
}
