import { KeyRound } from 'lucide-react';
import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { splitScheme } from '../../../../src/authoring/edit/credentials.ts';
import { looksRandom, namesSecret } from '../../../../src/authoring/importers/mcp/secret-signs.ts';
import { messageOf } from '../../../../src/base/errors.ts';
import { variablesIn } from '../../../../src/serve/api/editor/variables-in.ts';
import { useAction } from '../../api/hooks.ts';
import { cn } from '../../ui/cn.ts';
import { FormDialog } from '../../ui/dialog.tsx';
import { Field, Input } from '../../ui/field.tsx';
import { useCommon } from '../../ui/messages.ts';
import { useEditor, useUnfinished } from '../editor-context.ts';
import { ExpressionControl } from './expression-control.tsx';
import { useFormScope } from './form-scope.ts';
import { useFormText } from './messages.ts';

const SECRET_SETTING =
  /(key|token|secret|pass(word)?|auth(orization)?|credentials?|bearer|cookie|^value|postgres|mysql)$/i;
const URL_WITH_SECRET = /:\/\/[^/@\s]*:[^/@\s]+@|[?&]\w*(key|token|secret)=[^&\s]/i;
const REFRESHED = ['GET /api/editor/variables', 'POST /api/editor/files/:id/check'] as const;

const holdsSecret = (value: string): boolean => URL_WITH_SECRET.test(value) || value.split(' ').some(looksRandom);

interface TextProps {
  name: string;
  label: string;
  value: string;
  secret?: boolean;
  placeholder?: string;
  onChange(text: string): void;
}

/** Text that may hold expressions. In a connection or a service, a secret goes to .env and only its name to the file. */
export function TextControl({ name, secret, ...props }: TextProps) {
  const { variablePrefix } = useFormScope();
  if (variablePrefix === undefined) return <ExpressionControl {...props} name={name} />;
  return <EnvText name={name} secret={secret || SECRET_SETTING.test(name) || namesSecret(name)} {...props} />;
}

function EnvText({ secret, ...props }: TextProps) {
  const text = useFormText();
  const { draft, isAdmin } = useEditor();
  const name = `${useFormScope().variablePrefix}_${props.name}`;
  const [unstored, setUnstored] = useUnfinished(props.label, name);
  const [typed, setTyped] = useState(String(unstored?.typed ?? ''));
  const [wasUnstored, setWasUnstored] = useState(unstored !== undefined);
  if (wasUnstored !== (unstored !== undefined)) {
    setWasUnstored(!wasUnstored);
    // It has been stored at last, or dropped from the save dialog.
    if (wasUnstored) setTyped('');
  }
  const [edited, setEdited] = useState(false);
  const storing = useAction('POST /api/editor/variables', { refresh: [...REFRESHED] });
  const isStoring = useRef(false);
  const latest = useRef(props);
  useEffect(() => {
    latest.current = props;
  });

  async function storeNow(whole: string) {
    const [scheme, value] = splitScheme(whole);
    try {
      const isWritten = whole.includes('${{') || value === '';
      const stored = isWritten ? undefined : await storing.mutateAsync({ body: { name, value } });
      setUnstored(undefined);
      // The form may be gone, and then this change knows nothing of one that is still waiting.
      draft.settled();
      latest.current.onChange(stored ? `${scheme}\${{ env.${stored.name} }}` : whole);
      setTyped('');
      storing.reset();
    } catch (error) {
      if (latest.current.value === '') setUnstored({ typed: whole, fault: messageOf(error) });
    } finally {
      isStoring.current = false;
    }
  }

  function store(whole: string) {
    if (whole === '') setUnstored(undefined);
    if (whole === '' || isStoring.current || !isAdmin) return;
    isStoring.current = true;
    setEdited(false);
    draft.expect(storeNow(whole));
  }

  const exposed = !props.value.includes('${{') && (secret || holdsSecret(props.value));
  const unsent = props.value === '' ? typed : edited && exposed ? props.value : '';
  // A field that is removed while it has the focus, as when Escape closes its dialog, gets no blur.
  const leave = useEffectEvent(() => void (unsent && store(unsent)));
  useEffect(() => () => leave(), []);

  if (secret && props.value === '') {
    return (
      <div className="min-w-0">
        <Input
          type="password"
          autoComplete="new-password"
          data-own-undo
          aria-label={props.label}
          disabled={!isAdmin}
          placeholder={isAdmin ? props.placeholder : text.secretByAdmin}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
          onBlur={() => document.hasFocus() && store(typed)}
          onPaste={(event) => {
            // The input would drop the line breaks of a private key.
            const pasted = event.clipboardData.getData('text').trim();
            if (!pasted.includes('\n')) return;
            event.preventDefault();
            store(pasted.replaceAll('\r', ''));
          }}
          onKeyDown={(event) => {
            if (event.key !== 'Enter') return;
            event.preventDefault();
            store(typed);
          }}
        />
        <p className={cn('mt-1 flex items-center gap-1 text-[11px]', unstored ? 'text-danger' : 'text-muted')}>
          <KeyRound className="size-3!" />
          {unstored?.fault ?? text.goesToEnv}
        </p>
      </div>
    );
  }
  return (
    <div className="flex min-w-0 flex-col gap-1">
      <ExpressionControl
        {...props}
        onChange={(next) => {
          setEdited(true);
          props.onChange(next);
        }}
        onBlur={() => document.hasFocus() && store(unsent)}
      />
      {variablesIn(props.value).map((variable) => (
        <Variable key={variable} name={variable} optional={props.value.includes('??')} />
      ))}
    </div>
  );
}

function Variable({ name, optional }: { name: string; optional: boolean }) {
  const text = useFormText();
  const common = useCommon();
  const { isAdmin } = useEditor();
  const isSet = Object.hasOwn(useFormScope().known.env ?? {}, name);
  const [value, setValue] = useState<string>();
  const close = () => setValue(undefined);
  const setting = useAction('PUT /api/editor/variables/:name', { refresh: [...REFRESHED], onSuccess: close });
  return (
    <p className={cn('flex items-center gap-1 text-[11px]', isSet || optional ? 'text-muted' : 'text-warn')}>
      <KeyRound className="size-3!" />
      <span className="truncate" title={name}>
        {isSet ? text.variableSet : text.variableUnset}
      </span>
      {isAdmin && (
        <button
          type="button"
          aria-label={text.setVariable(name)}
          className="shrink-0 text-accent-ink hover:underline"
          onClick={() => setValue('')}
        >
          {isSet ? text.replace : text.setValue}
        </button>
      )}
      {value !== undefined && (
        <FormDialog
          title={text.setVariable(name)}
          description={text.setVariableHint}
          action={common.save}
          busy={setting.isPending}
          disabled={value === ''}
          onClose={close}
          onSubmit={() => setting.mutate({ params: { name }, body: { value } })}
        >
          <Field label={text.value}>
            <Input
              type="password"
              autoComplete="new-password"
              value={value}
              onChange={(event) => setValue(event.target.value)}
            />
          </Field>
        </FormDialog>
      )}
    </p>
  );
}
