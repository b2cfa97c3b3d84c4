import { type FormEvent, type ReactNode, useState } from 'react';
import { isPlainObject, type PlainObject } from '../../../src/base/plain-object.ts';
import { useServerMessages } from '../i18n/server-messages.ts';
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
  const { message, schema = {}, children, takesReason, note, error, expiresAt, readOnly, onAnswer } = props;
  const [reason, setReason] = useState<string>();
  const t = useMessages();
  const said = useServerMessages();
  const hasExpired = useHasPassed(expiresAt);
  const isOffered = !hasExpired && !readOnly;
  const fields = Object.entries(isPlainObject(schema.properties) ? schema.properties : {}).flatMap(([name, field]) =>
    isPlainObject(field)
      ? { name, schema: field, required: Array.isArray(schema.required) && schema.required.includes(name) }
      : [],
  );
  const [content, setContent] = useState<PlainObject>(() =>
    Object.fromEntries(
      fields.map((field) => [
        field.name,
        field.schema.default ?? (field.schema.type === 'boolean' ? false : undefined),
      ]),
    ),
  );

  function approve(event: FormEvent) {
    event.preventDefault();
    onAnswer?.({ approved: true, content: fields.length > 0 ? content : undefined, reason });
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
              onChange={(value) => setContent({ ...content, [field.name]: value })}
            />
          ))}
        </fieldset>
      )}
      {takesReason && isOffered && (
        <Field label={t.reason} hint={t.reasonHint} optional>
          <Textarea rows={2} maxLength={1000} value={reason ?? ''} onChange={({ target }) => setReason(target.value)} />
        </Field>
      )}
      {error && <Notice tone="danger">{error}</Notice>}
      <div className="flex flex-wrap items-center gap-2">
        <p className="text-muted text-xs max-sm:w-full sm:flex-1">{hasExpired ? t.expired : note}</p>
        {isOffered && (
          <>
            <Button className={FOR_THUMBS} disabled={!onAnswer} onClick={() => onAnswer?.({ approved: false, reason })}>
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
