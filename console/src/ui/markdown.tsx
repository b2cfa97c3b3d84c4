import { Image } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { LongText } from './long-text.tsx';
import './markdown.css';

/** Parsing more than this would stall the page, so longer text is shown as it is. */
const LONGEST_PARSED = 100_000;
const PLUGINS = [remarkGfm];

/** A relative address, such as a document's link to its neighbour, would lead to some page of the console. */
function OutsideLink({ href = '', children }: { href?: string; children?: ReactNode }) {
  if (!URL.canParse(href)) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer noopener">
      {children}
    </a>
  );
}

const COMPONENTS: Components = {
  a: OutsideLink,
  // Fetching an address that a model wrote could carry the conversation away, so an image is only a link.
  img: ({ src, alt }) => (
    <OutsideLink href={src}>
      <Image className="mr-1 inline" />
      {alt || src}
    </OutsideLink>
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
