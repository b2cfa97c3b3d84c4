import type { ReactNode } from 'react';
import { PreferencesMenu } from '../shell/preferences-menu.tsx';
import icon from '../theme/icon.svg';
import { Card } from '../ui/page.tsx';

interface FrontPageProps {
  title: string;
  lead?: ReactNode;
  /** Under the card. */
  footer?: ReactNode;
  children: ReactNode;
}

/** One card in the middle of the window, for the pages that stand outside the console's frame. */
export function FrontPage({ title, lead, footer, children }: FrontPageProps) {
  return (
    <main className="flex min-h-dvh flex-col items-center px-4 pt-[12vh] pb-8">
      <title>{title}</title>
      <div className="absolute top-3 right-3">
        <PreferencesMenu />
      </div>
      <img src={icon} alt="" className="size-11" />
      <h1 className="wrap-anywhere mt-5 max-w-md text-center font-semibold text-xl tracking-tight">{title}</h1>
      {lead && <p className="mt-1.5 max-w-xs text-balance text-center text-muted">{lead}</p>}
      <Card className="mt-7 flex w-full max-w-sm flex-col gap-4 rounded-xl p-6">{children}</Card>
      <div className="mt-5 flex w-full max-w-sm flex-col gap-2">{footer}</div>
    </main>
  );
}
