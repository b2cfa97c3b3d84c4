import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { Decoration, EditorView, MatchDecorator, ViewPlugin, type ViewUpdate } from '@codemirror/view';
import { tags } from '@lezer/highlight';

const colour = (name: string): string => `var(--color-${name})`;

const theme = EditorView.theme({
  '&': { fontSize: '12px', color: colour('ink'), height: '100%' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { fontFamily: 'var(--font-mono)', lineHeight: '20px' },
  '.cm-content': { padding: '5px 0', caretColor: `${colour('ink')} !important`, outline: 'none' },
  '.cm-line': { padding: '0 10px' },
  '.cm-placeholder': { color: colour('muted'), fontFamily: 'var(--font-sans)' },
  '.cm-gutters': { background: colour('surface'), color: colour('muted'), border: 'none' },
  '.cm-lineNumbers .cm-gutterElement': { paddingLeft: '10px' },
  '.cm-activeLine': { background: `color-mix(in srgb, ${colour('hover')} 50%, transparent)` },
  '.cm-expression, .cm-expression *': { color: colour('accent-ink') },
  '.cm-expression': { background: colour('accent-soft'), borderRadius: '3px', padding: '1px 0' },
  '.cm-tooltip': {
    background: colour('raised'),
    border: `1px solid ${colour('line')}`,
    borderRadius: '8px',
    boxShadow: 'var(--shadow-float)',
    overflow: 'hidden',
  },
  '.cm-tooltip.cm-tooltip-autocomplete > ul': { fontFamily: 'var(--font-mono)', padding: '4px', maxWidth: '360px' },
  '.cm-tooltip.cm-tooltip-autocomplete > ul > li': { padding: '4px 8px', borderRadius: '5px' },
  '.cm-tooltip-autocomplete ul li[aria-selected]': { background: colour('hover'), color: colour('ink') },
  '.cm-completionDetail': { color: colour('muted'), fontStyle: 'normal', marginLeft: '12px' },
  '.cm-completionMatchedText': { textDecoration: 'none', color: colour('accent-ink') },
  '.cm-lintRange.cm-lintRange-error': { background: 'none', textDecoration: `underline wavy ${colour('danger')}` },
  '.cm-lintRange.cm-lintRange-warning': { background: 'none', textDecoration: `underline wavy ${colour('warn')}` },
  '.cm-lintRange': { textUnderlineOffset: '3px' },
  '&.cm-merge-b .cm-changedText': { background: `color-mix(in srgb, ${colour('ok')} 12%, transparent)` },
  '.cm-diagnostic': { maxWidth: '380px', padding: '6px 10px' },
  '.cm-panels': { background: colour('subtle'), color: colour('ink'), borderColor: `${colour('line')} !important` },
  '.cm-textfield, .cm-button': {
    background: colour('surface'),
    border: `1px solid ${colour('line-strong')}`,
    borderRadius: '4px',
    fontSize: '12px',
  },
  '.cm-foldPlaceholder, .cm-collapsedLines': { background: colour('subtle'), color: colour('muted'), border: 'none' },
  // The library's own marks are in few fonts.
  '.cm-collapsedLines::before, .cm-collapsedLines::after': { display: 'none' },
  '&.cm-merge-b .cm-changedLine': { background: colour('ok-soft') },
  '.cm-deletedChunk': { background: colour('danger-soft'), paddingLeft: '10px' },
});

const highlights = HighlightStyle.define([
  { tag: [tags.propertyName, tags.definition(tags.propertyName)], color: colour('info') },
  { tag: [tags.string, tags.regexp], color: colour('ok') },
  { tag: [tags.number, tags.bool, tags.null], color: colour('warn') },
  { tag: tags.keyword, color: colour('accent-ink') },
  { tag: [tags.comment, tags.punctuation, tags.meta], color: colour('muted') },
]);

export const look = [theme, syntaxHighlighting(highlights)];

const expressions = new MatchDecorator({
  regexp: /\$\{\{.*?\}\}(?!\})/g,
  decoration: Decoration.mark({ class: 'cm-expression' }),
});

export const markExpressions = ViewPlugin.define(
  (view) => ({
    marks: expressions.createDeco(view),
    update(update: ViewUpdate) {
      this.marks = expressions.updateDeco(update, this.marks);
    },
  }),
  { decorations: ({ marks }) => marks },
);
