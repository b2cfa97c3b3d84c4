import { type FormEvent, type ReactNode, useState } from 'react';
import { isPlainObject, type PlainObject } from '../../../src/base/exact-json.ts';
import { useServerMessages } from '../i18n/server-messages.ts';
import { keep, useKeptState } from '../session/tab-storage.ts';
import { Button } from '../ui/button.tsx';
import { Field, Textarea } from '../ui/field.tsx';
import { LongText } from '../ui/long-text.tsx';
import { Notice } from '../ui/states.tsx';
import { AnswerField } from './answer-field.tsx';
import { useMessages } from './messages.ts';
import { useHasPassed } from './use-expiry.ts';

const FOR_THUMBS = 'max-sm:h-10 max-sm:flex-1';

export interface Verdict {
  approved: boolean;
  /** The fields of an approval, if the question has any. */
  content?: PlainObject;
  reason?: string;
}

interface QuestionFormProps {
  /** Names this one question. What is typed is kept under it, through a look at the run or a reload. */
  id: string;
  message: string;
  schema?: PlainObject;
  /** What is being approved, under the message. */
  children?: ReactNode;
  /** An approver may say why. */
  takesReason?: boolean;
  /** Small print beside the buttons. */
  note?: ReactNode;
  error?: string;
  /** From this moment it offers no answer, and says why. */
  expiresAt?: string;
  /** Shown to someone who may not answer it. */
  readOnly?: boolean;
  /** Absent while no answer can be given. */
  onAnswer?(verdict: Verdict): void;
}

/** A question with its fields, if it has any, and the buttons that answer it. The inbox and the chat share it. */
export function QuestionForm(props: QuestionFormProps) {
  const { id, message, schema = {}, children, takesReason, note, error, expiresAt, readOnly, onAnswer } = props;
  const t = useMessages();
  const said = useServerMessages();
  const hasExpired = useHasPassed(expiresAt);
  const isOffered = !hasExpired && !readOnly;
  const fields = Object.entries(isPlainObject(schema.properties) ? schema.properties : {}).flatMap(([name, field]) =>
    isPlainObject(field)
      ? { name, schema: field, required: Array.isArray(schema.required) && schema.required.includes(name) }
      : [],
  );
  const keptAs = `patchbay.answer.${id}`;
  const [typed, setTyped] = useKeptState<Pick<Verdict, 'content' | 'reason'>>(keptAs, {});
  const { reason } = typed;
  const defaults = fields.map(({ name, schema }) => [
    name,
    schema.default ?? (schema.type === 'boolean' ? false : undefined),
  ]);
  const content: PlainObject = typed.content ?? Object.fromEntries(defaults);
  // The browser checks the text fields, but not the choices.
  const missing = fields.filter(({ name, required }) => required && content[name] === undefined);
  const [wasTried, setWasTried] = useState(false);

  function answer(verdict: Verdict) {
    keep(keptAs, undefined);
    onAnswer?.({ ...verdict, reason });
  }

  function approve(event: FormEvent) {
    event.preventDefault();
    setWasTried(true);
    if (missing.length === 0) answer({ approved: true, content: fields.length > 0 ? content : undefined });
  }

  return (
    <form onSubmit={approve} className="flex flex-col gap-3">
      <p className="wrap-anywhere whitespace-pre-wrap font-medium text-base empty:hidden">
        <LongText text={said.question(message)} />
      </p>
      {children}
      {fields.length > 0 && (
        <fieldset disabled={!isOffered} className="grid min-w-0 items-start gap-3 sm:grid-cols-2">
          {fields.map((field) => (
            <AnswerField
              key={field.name}
              {...field}
              value={content[field.name]}
              error={wasTried && missing.includes(field) ? t.chooseOne : undefined}
              onChange={(value) => setTyped({ reason, content: { ...content, [field.name]: value } })}
            />
          ))}
        </fieldset>
      )}
      {takesReason && isOffered && (
        <Field label={t.reason} hint={t.reasonHint} optional>
          <Textarea
            rows={2}
            maxLength={1000}
            value={reason ?? ''}
            onChange={({ target }) => setTyped({ ...typed, reason: target.value })}
          />
        </Field>
      )}
      {error && <Notice tone="danger">{error}</Notice>}
      <div className="flex flex-wrap items-center gap-2">
        <p className="text-muted text-xs max-sm:w-full sm:flex-1">{hasExpired ? t.expired : note}</p>
        {isOffered && (
          <>
            <Button className={FOR_THUMBS} disabled={!onAnswer} onClick={() => answer({ approved: false })}>
              {t.deny}
            </Button>
            <Button type="submit" variant="primary" className={FOR_THUMBS} disabled={!onAnswer}>
              {t.approve}
            </Button>
          </>
        )}
      </div>
    </form>
  );
}
