import MarkdownIt from 'markdown-it';
import { type Block, type Content, oneLine } from './blocks.ts';

// Only the blocks are parsed. A model reads the rest well as it is written.
const parser = new MarkdownIt({ html: true }).disable(
  ['normalize', 'inline', 'linkify', 'replacements', 'smartquotes', 'text_join'],
  true,
);
const COMMENT = /<!--.*?(?:-->|$)/gs;
const FRONT_MATTER = /^---\n([\w-]+:.*?)\n(?:---|\.\.\.)(?:\n|$)/s;

const plainHeading = (text: string): string =>
  oneLine(
    text
      .slice(0, 500)
      .replace(/\s*\{#[^}]*\}$/, '')
      .replace(/!?\[([^\]]*)\]\([^)]*\)/g, '$1')
      .replace(/\*\*|`|\\(?=\p{P})/gu, ''),
  );

export function readMarkdown(whole: string): Content {
  const [front = '', fields = ''] = FRONT_MATTER.exec(whole) ?? [];
  const source = whole.slice(front.length);
  const lines = source.split('\n');
  const tokens = parser.parse(source, {});
  const titleLine = /^title:[ \t]*(["']?)(.+)\1$/m.exec(fields);
  const blocks: Block[] = [{ type: 'text', text: fields.replace(titleLine?.[0] ?? '', '') }];
  let rows: string[][] | undefined;
  for (const [at, { type, tag, level, map, content }] of tokens.entries()) {
    if (rows) {
      if (type === 'tr_open') rows.push([]);
      else if (type === 'inline') rows.at(-1)?.push(content);
      else if (type === 'table_close') rows = undefined;
    } else if (level > 0 || !map || type === 'hr') continue;
    else if (type === 'heading_open') {
      blocks.push({ type: 'heading', level: Number(tag[1]), text: plainHeading(tokens[at + 1]?.content ?? '') });
    } else if (type === 'table_open') {
      rows = [];
      blocks.push({ type: 'table', rows });
    } else if (type === 'html_block') blocks.push({ type: 'text', text: content.replace(COMMENT, '').trim() });
    else blocks.push({ type: 'text', text: lines.slice(...map).join('\n') });
  }
  return { title: titleLine?.[2], blocks };
}
