import { Tooltip as Radix } from 'radix-ui';
import type { ReactElement, ReactNode } from 'react';

export function Tooltip({ content, side, children }: { content: ReactNode; side?: 'right'; children: ReactElement }) {
  return (
    <Radix.Root>
      {/* Focus that a dialog or menu moves here is not a request for help, and the tip would swallow the next Escape. */}
      <Radix.Trigger
        asChild
        onFocus={(event) => event.relatedTarget?.closest('[role=dialog],[role=menu]') && event.preventDefault()}
      >
        {children}
      </Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          side={side}
          sideOffset={6}
          collisionPadding={8}
          className="z-50 max-w-sm rounded-md bg-ink px-2 py-1 text-xs text-surface"
        >
          {content}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
