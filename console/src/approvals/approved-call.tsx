import { parseJson, writeJson } from '../../../src/base/exact-json.ts';
import type { Question } from '../../../src/calls/durable/types.ts';
import { LongText } from '../ui/long-text.tsx';
import { useMessages } from './messages.ts';

/** Characters that draw nothing, or turn the text round, could make an argument look like another. */
const UNSEEN = /[\p{Cf}\u2028\u2029]/gu;

const exactly = (value: unknown): string =>
  writeJson(value).replace(UNSEEN, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);

/** Every argument as JSON, so that an approver can tell 5 from "5" and sees each digit. */
export function ApprovedCall({ call }: { call: NonNullable<Question['call']> }) {
  const t = useMessages();
  const entries = Object.entries(parseJson(call.arguments));
  if (entries.length === 0) return null;
  return (
    <section className="rounded-md border bg-subtle px-3 py-2">
      <h3 className="wrap-anywhere mb-1 text-muted text-xs">{t.argumentsOf(`${call.server}/${call.tool}`)}</h3>
      <dl className="grid grid-cols-[fit-content(40%)_minmax(0,1fr)] gap-x-4 gap-y-1 font-mono text-sm">
        {entries.map(([name, value]) => (
          <div key={name} className="contents">
            <dt className="wrap-anywhere text-muted">{exactly(name).slice(1, -1)}</dt>
            <dd className="wrap-anywhere whitespace-pre-wrap">
              <LongText text={exactly(value)} />
            </dd>
          </div>
        ))}
      </dl>
    </section>
  );
}
