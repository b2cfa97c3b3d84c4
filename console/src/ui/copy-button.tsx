import { Check, Copy } from 'lucide-react';
import { useEffect, useState } from 'react';
import { toast } from 'sonner';
import { IconButton } from './button.tsx';
import { useCommon } from './messages.ts';

interface CopyProps {
  /** A function, when the text is costly to make. */
  text: string | (() => string);
  label?: string;
  className?: string;
}

async function writeClipboard(text: string): Promise<void> {
  if (window.isSecureContext) return navigator.clipboard.writeText(text);
  // Over plain HTTP, away from localhost, browsers offer only the copy command.
  const fill = (event: ClipboardEvent) => {
    event.preventDefault();
    event.stopPropagation();
    event.clipboardData?.setData('text/plain', text);
  };
  document.addEventListener('copy', fill, true);
  const copied = document.execCommand('copy');
  document.removeEventListener('copy', fill, true);
  if (!copied) throw new Error('The browser refused to copy.');
}

export function CopyButton({ text, label, className }: CopyProps) {
  const common = useCommon();
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(setCopied, 1500, false);
    return () => clearTimeout(timer);
  }, [copied]);

  async function copy() {
    try {
      await writeClipboard(typeof text === 'string' ? text : text());
      setCopied(true);
    } catch {
      toast.error(common.copyFailed);
    }
  }

  return (
    <IconButton
      size="sm"
      icon={copied ? Check : Copy}
      label={copied ? common.copied : (label ?? common.copy)}
      className={className}
      onClick={copy}
    />
  );
}

/** A snippet or command to copy. */
export function CodeBlock({ text }: { text: string }) {
  return (
    <div className="relative rounded-lg border bg-subtle">
      <pre className="wrap-anywhere whitespace-pre-wrap p-3 pr-10 font-mono text-xs leading-5">{text}</pre>
      <CopyButton text={text} className="absolute top-2 right-2" />
    </div>
  );
}
