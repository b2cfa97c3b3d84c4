import { X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { type ReactNode, type SyntheticEvent, useEffect, useState } from 'react';
import { useBlocker } from 'react-router';
import { Button } from './button.tsx';
import { cn } from './cn.ts';
import { useCommon } from './messages.ts';
import { Notice } from './states.tsx';

const WIDTHS = { sm: 'max-w-md', md: 'max-w-xl', lg: 'max-w-3xl', xl: 'max-w-5xl' };

const DOUBLE_CLICK_MS = 500;
const TYPED_INTO = 'textarea, [contenteditable], input:not([type=search], [type=checkbox], [type=radio])';

interface DialogProps {
  title: string;
  description?: ReactNode;
  size?: keyof typeof WIDTHS;
  onClose(): void;
  /** Runs on Enter in a field, and on a footer button with `type="submit"`. */
  onSubmit?(): void;
  /** Whether closing loses something, so that Escape, a click outside, Back and a reload ask first. Unless given: once text is typed. */
  unsaved?: boolean;
  /** It shows what cannot be had again, so only its own buttons close it. */
  persistent?: boolean;
  /** Stays in view above the buttons, however long the form is. */
  error?: ReactNode;
  footer?: ReactNode;
  children?: ReactNode;
}

/** While it is rendered, the browser's Back and Forward stay on the page and call `onHeld`. */
function HoldHistory({ onHeld }: { onHeld(): void }) {
  useBlocker(({ historyAction }) => {
    const isHeld = historyAction === 'POP';
    if (isHeld) onHeld();
    return isHeld;
  });
  return null;
}

/** A modal dialog. It is open for as long as it is rendered, so its state starts afresh each time. */
export function Dialog(props: DialogProps) {
  const { title, description, size = 'md', onClose, onSubmit, unsaved, persistent, error, footer, children } = props;
  const common = useCommon();
  const [opener] = useState(() => document.activeElement);
  const [openedAt] = useState(() => performance.now());
  const [hasTyped, setHasTyped] = useState(false);
  const [isAsking, setIsAsking] = useState(false);

  const hasUnsaved = unsaved ?? hasTyped;

  useEffect(() => {
    if (!hasUnsaved) return;
    const askFirst = (event: Event) => event.preventDefault();
    addEventListener('beforeunload', askFirst);
    return () => removeEventListener('beforeunload', askFirst);
  }, [hasUnsaved]);

  function noteTyping({ target }: SyntheticEvent): void {
    if (target instanceof Element && target.closest(TYPED_INTO)) setHasTyped(true);
    setIsAsking(false);
  }

  function dismiss(): void {
    if (persistent) return;
    if (hasUnsaved) setIsAsking(true);
    else onClose();
  }

  const choices = (
    <>
      <Button size="sm" onClick={() => setIsAsking(false)}>
        {common.keepEditing}
      </Button>
      <Button size="sm" onClick={onClose}>
        {common.discard}
      </Button>
    </>
  );
  return (
    <Radix.Root open onOpenChange={dismiss}>
      {(hasUnsaved || persistent) && <HoldHistory onHeld={dismiss} />}
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-40 flex items-start justify-center bg-[rgb(8_9_12/0.5)] px-2 pt-[9dvh] sm:px-4">
          <Radix.Content
            {...(description ? {} : { 'aria-describedby': undefined })}
            // The second half of the double click that opened it lands outside.
            onPointerDownOutside={(event) => performance.now() - openedAt < DOUBLE_CLICK_MS && event.preventDefault()}
            onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
            className={cn(
              'relative w-full min-w-0 animate-appear rounded-xl border bg-surface shadow-float outline-none',
              WIDTHS[size],
            )}
          >
            <form
              className="flex max-h-[84dvh] flex-col"
              onChange={noteTyping}
              onPaste={noteTyping}
              onSubmit={(event) => {
                event.preventDefault();
                event.stopPropagation();
                onSubmit?.();
              }}
            >
              <div className="px-5 pt-4 pr-12 pb-3">
                <Radix.Title className="break-words font-semibold text-[15px] leading-6">{title}</Radix.Title>
                {description && <Radix.Description className="mt-0.5 text-muted">{description}</Radix.Description>}
              </div>
              {children && (
                <div className="flex min-h-0 flex-col gap-4 overflow-y-auto px-5 pt-1 pb-5 *:shrink-0">{children}</div>
              )}
              {error && <div className="mx-5 my-3 max-h-40 shrink-0 overflow-y-auto">{error}</div>}
              {isAsking && (
                <Notice tone="warn" action={choices} className="mx-5 my-3 shrink-0">
                  {common.discardTyped}
                </Notice>
              )}
              {footer && (
                <div className="flex items-center justify-end gap-2 rounded-b-xl border-t bg-subtle px-5 py-3">
                  {footer}
                </div>
              )}
            </form>
            <Button
              variant="ghost"
              icon={X}
              aria-label={common.close}
              onClick={onClose}
              className="absolute top-3 right-3 w-8 px-0"
            />
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}

interface FormDialogProps extends Omit<DialogProps, 'footer'> {
  /** The main button's label. */
  action: string;
  danger?: boolean;
  busy?: boolean;
  disabled?: boolean;
}

/** A dialog with Cancel and one action: a short form, or with no children a confirmation. */
export function FormDialog({ action, danger, busy, disabled, ...props }: FormDialogProps) {
  const common = useCommon();
  const footer = (
    <>
      <Button onClick={props.onClose}>{common.cancel}</Button>
      <Button type="submit" variant={danger ? 'danger' : 'primary'} busy={busy} disabled={disabled}>
        {action}
      </Button>
    </>
  );
  return <Dialog size="sm" footer={footer} persistent={busy} {...props} />;
}
