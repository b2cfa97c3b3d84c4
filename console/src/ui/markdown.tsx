import { Image } from 'lucide-react';
import { memo } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { LongText } from './long-text.tsx';
import './markdown.css';

/** Parsing more than this would stall the page, so longer text is shown as it is. */
const LONGEST_PARSED = 100_000;
const PLUGINS = [remarkGfm];
const OUTSIDE = { target: '_blank', rel: 'noreferrer noopener' };

const COMPONENTS: Components = {
  a: ({ href, children }) =>
    href ? (
      <a href={href} title={href} {...OUTSIDE}>
        {children}
      </a>
    ) : (
      children
    ),
  // Fetching an address that a model wrote could carry the conversation away, so an image is only a link.
  img: ({ src, alt }) => (
    <a href={src || undefined} title={src} {...OUTSIDE}>
      <Image className="mr-1 inline" />
      {alt || src}
    </a>
  ),
  pre: ({ children }) => <pre tabIndex={0}>{children}</pre>,
  table: ({ children }) => (
    <div tabIndex={0} className="overflow-x-auto">
      <table>{children}</table>
    </div>
  ),
  input: ({ checked }) => (checked ? '☑' : '☐'),
};

/** Untrusted Markdown: HTML in it stays text, and nothing in it makes a request. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  return (
    <div className="markdown">
      {text.length > LONGEST_PARSED ? (
        <p className="whitespace-pre-wrap">
          <LongText text={text} first={20_000} />
        </p>
      ) : (
        <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
          {text}
        </ReactMarkdown>
      )}
    </div>
  );
});
