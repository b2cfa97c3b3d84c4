import { acceptCompletion, autocompletion, startCompletion } from '@codemirror/autocomplete';
import { javascript } from '@codemirror/lang-javascript';
import { sql } from '@codemirror/lang-sql';
import { EditorView, keymap, tooltips } from '@codemirror/view';
import { keepPreviousData } from '@tanstack/react-query';
import { Braces } from 'lucide-react';
import { useEffect, useMemo, useRef } from 'react';
import { useApi } from '../../api/hooks.ts';
import { IconButton } from '../../ui/button.tsx';
import { cn } from '../../ui/cn.ts';
import { CodeEditor, codeBoxClass } from '../code/code-editor.tsx';
import { completeReferences } from '../code/completions.ts';
import { markExpressions } from '../code/look.ts';
import { keepLoneExpression, oneLine } from '../code/one-line.ts';
import { useDebounced, useEditor } from '../editor-context.ts';
import { type FormScope, useFormScope } from './form-scope.ts';
import { useFormText } from './messages.ts';

const LANGUAGES = { template: () => markExpressions, code: () => javascript({ typescript: true }), sql };

/** Settings that hold prose. Any other text has one line, unless the file gives it more. */
const PROSE = /^(result|prompt|system|message|text|body)$/;
const ADDRESS = /^(path|url|uri|http|tokenUrl|postgres|mysql)$/;

interface ExpressionProps {
  /** The setting's key. */
  name: string;
  label: string;
  value: string;
  onChange(text: string): void;
  language?: keyof typeof LANGUAGES;
  placeholder?: string;
  onBlur?(): void;
}

/** Text with `${{ }}` in it, code or SQL: completed as it is typed, and previewed with the last run's values. */
export function ExpressionControl({ name, language = 'template', ...props }: ExpressionProps) {
  const text = useFormText();
  const { known, preview } = useFormScope();
  const { readOnly } = useEditor();
  const view = useRef<EditorView>(undefined);
  const latestKnown = useRef(known);
  useEffect(() => {
    latestKnown.current = known;
  });
  const isTemplate = language === 'template';
  const isOneLine = isTemplate && !PROSE.test(name);
  const isAddress = ADDRESS.test(name);
  const extensions = useMemo(
    () => [
      LANGUAGES[language](),
      EditorView.lineWrapping,
      isOneLine ? oneLine(isAddress) : language === 'template' ? keepLoneExpression : [],
      tooltips({ position: 'fixed' }),
      keymap.of([{ key: 'Tab', run: acceptCompletion }]),
      language === 'sql'
        ? []
        : autocompletion({
            icons: false,
            override: [(at) => completeReferences(at, latestKnown.current, language === 'code')],
          }),
    ],
    [language, isOneLine, isAddress],
  );

  function insertExpression() {
    const editor = view.current;
    if (!editor) return;
    const { from, to } = editor.hasFocus
      ? editor.state.selection.main
      : { from: editor.state.doc.length, to: undefined };
    editor.dispatch({ changes: { from, to, insert: '${{  }}' }, selection: { anchor: from + 4 } });
    editor.focus();
    startCompletion(editor);
  }

  return (
    <div className="group/field relative min-w-0">
      <CodeEditor
        {...props}
        onChange={readOnly ? undefined : props.onChange}
        ref={view}
        extensions={extensions}
        className={cn(
          codeBoxClass,
          !isOneLine && (isTemplate ? '[&_.cm-content]:min-h-16!' : '[&_.cm-content]:min-h-28!'),
        )}
      />
      {isTemplate && !readOnly && (
        <IconButton
          size="sm"
          icon={Braces}
          label={text.insertValue}
          tabIndex={-1}
          onMouseDown={(event) => event.preventDefault()}
          onClick={insertExpression}
          className="invisible absolute -top-3 right-1.5 size-5 border bg-raised text-accent-ink shadow-card group-focus-within/field:visible group-hover/field:visible"
        />
      )}
      {isTemplate && preview && props.value.includes('${{') && <Preview template={props.value} {...preview} />}
    </div>
  );
}

function Preview({ template, run, variables }: { template: string } & NonNullable<FormScope['preview']>) {
  const text = useFormText();
  const body = { template: useDebounced(template, 250), run, variables };
  const { data } = useApi(
    'POST /api/editor/preview',
    { body },
    { placeholderData: keepPreviousData, staleTime: Infinity },
  );
  if (!data) return null;
  return (
    <output
      aria-label={text.preview}
      title={text.preview}
      className={cn(
        'wrap-anywhere mt-1 line-clamp-3 px-0.5 text-[11px] leading-4',
        data.error ? 'text-warn' : 'font-mono text-muted',
      )}
    >
      {data.error ?? (
        <>
          <span className="text-ok">= </span>
          {data.json ?? text.noValue}
        </>
      )}
    </output>
  );
}
