import { X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { Button } from './button.tsx';
import { cn } from './cn.ts';
import { useCommon } from './messages.ts';

const WIDTHS = { sm: 'max-w-md', md: 'max-w-xl', lg: 'max-w-3xl', xl: 'max-w-5xl' };

interface DialogProps {
  title: string;
  description?: ReactNode;
  size?: keyof typeof WIDTHS;
  onClose(): void;
  /** Runs on Enter in a field, and on a footer button with `type="submit"`. */
  onSubmit?(): void;
  footer?: ReactNode;
  children?: ReactNode;
}

/** A modal dialog. It is open for as long as it is rendered, so its state starts afresh each time. */
export function Dialog({ title, description, size = 'md', onClose, onSubmit, footer, children }: DialogProps) {
  const common = useCommon();
  const [opener] = useState(() => document.activeElement);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-40 flex items-start justify-center bg-[rgb(8_9_12/0.5)] px-4 pt-[9vh]">
          <Radix.Content
            {...(description ? {} : { 'aria-describedby': undefined })}
            onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
            className={cn(
              'relative w-full animate-appear rounded-xl border bg-surface shadow-float outline-none',
              WIDTHS[size],
            )}
          >
            <form
              className="flex max-h-[84vh] flex-col"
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
  return <Dialog size="sm" footer={footer} {...props} />;
}
