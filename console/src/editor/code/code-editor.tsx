import { defaultKeymap } from '@codemirror/commands';
import { Annotation, Compartment, EditorState, type Extension, Transaction } from '@codemirror/state';
import { EditorView, keymap, placeholder as showPlaceholder } from '@codemirror/view';
import { type Ref, useEffectEvent, useImperativeHandle, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { cn } from '../../ui/cn.ts';
import { look } from './look.ts';

export interface CodeEditorProps {
  label: string;
  value: string;
  /** Without it the text is read-only. */
  onChange?(text: string): void;
  /** Should keep its identity from one render to the next. */
  extensions: Extension;
  placeholder?: string;
  onBlur?(): void;
  className?: string;
  ref?: Ref<EditorView | undefined>;
}

/** Wrapping and highlighting a line of megabytes would freeze the page. */
const LONGEST_RICH_LINE = 50_000;
const fromOutside = Annotation.define<boolean>();
/** Mod-Enter runs the tool, wherever the focus is. */
const KEYS = keymap.of(defaultKeymap.filter(({ key }) => key !== 'Mod-Enter'));

/** The frame of an editor that stands among a form's inputs. */
export const codeBoxClass =
  'min-w-0 rounded-md border border-line-strong bg-surface shadow-card -outline-offset-1 outline-accent has-[.cm-focused]:outline-2 [&_.cm-editor]:max-h-80';

export function CodeEditor({
  label,
  value,
  onChange,
  extensions,
  placeholder,
  onBlur,
  className,
  ref,
}: CodeEditorProps) {
  const parent = useRef<HTMLDivElement>(null);
  const [settings] = useState(() => new Compartment());
  const [view, setView] = useState<EditorView>();
  const changed = useEffectEvent((text: string) => onChange?.(text));
  const left = useEffectEvent(() => void onBlur?.());
  const firstText = useEffectEvent(() => value);
  const readOnly = !onChange;
  const plain = useMemo(() => value.split('\n').some((line) => line.length > LONGEST_RICH_LINE), [value]);

  useLayoutEffect(() => {
    const listener = EditorView.updateListener.of(({ docChanged, transactions, state }) => {
      if (docChanged && !transactions.some((each) => each.annotation(fromOutside))) changed(state.doc.toString());
    });
    const created = new EditorView({
      doc: firstText(),
      parent: parent.current ?? undefined,
      extensions: [settings.of([]), look, KEYS, listener, EditorView.domEventHandlers({ blur: () => left() })],
    });
    setView(created);
    return () => created.destroy();
  }, [settings]);

  useLayoutEffect(() => {
    const own = [
      EditorState.readOnly.of(readOnly),
      EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
      placeholder ? showPlaceholder(placeholder) : [],
    ];
    view?.dispatch({ effects: settings.reconfigure([own, plain ? [] : extensions]) });
  }, [view, settings, extensions, label, placeholder, readOnly, plain]);

  useLayoutEffect(() => {
    if (view) showText(view, value.replace(/\r\n?/g, '\n'));
  }, [view, value]);

  useImperativeHandle(ref, () => view, [view]);
  return <div ref={parent} className={cn('min-h-0', className)} />;
}

/** Replaces only what differs, which keeps the cursor, the folds and the scroll position. */
function showText(view: EditorView, text: string): void {
  const shown = view.state.doc.toString();
  if (shown === text) return;
  const most = Math.min(shown.length, text.length);
  let [start, end] = [0, 0];
  while (start < most && shown[start] === text[start]) start++;
  while (end < most - start && shown.at(-1 - end) === text.at(-1 - end)) end++;
  view.dispatch({
    changes: { from: start, to: shown.length - end, insert: text.slice(start, text.length - end) },
    annotations: [fromOutside.of(true), Transaction.addToHistory.of(false)],
  });
}
