import { LogOut } from 'lucide-react';
import { Link } from 'react-router';
import { refresh, useAction } from '../api/hooks.ts';
import type { User } from '../session/use-session.ts';
import icon from '../theme/icon.svg';
import { cn } from '../ui/cn.ts';
import { Menu, MenuItem, MenuLabel } from '../ui/menu.tsx';
import { Tooltip } from '../ui/tooltip.tsx';
import { useMessages } from './messages.ts';
import { PreferencesMenu } from './preferences-menu.tsx';
import { homeOf, type Section } from './sections.ts';

interface SidebarProps {
  user: User;
  sections: Section[];
  current: Section | undefined;
  /** Icons only, to leave room for a canvas. A narrow window gets the same. */
  compact: boolean;
}

function Count({ useCount, compact }: { useCount(): number | undefined; compact: boolean }) {
  const count = useCount();
  if (!count) return null;
  const place = compact ? '-top-0.5 -right-1' : 'max-lg:-top-0.5 -right-1 lg:right-2';
  return (
    <span
      className={cn('absolute min-w-4 rounded-full bg-accent px-1 text-center text-[11px] text-white leading-4', place)}
    >
      {count}
    </span>
  );
}

export function Sidebar({ user, sections, current, compact }: SidebarProps) {
  const t = useMessages();
  const signOut = useAction('DELETE /api/session', {
    onSuccess() {
      // The next person starts at the front, not at this one's conversation or record.
      history.replaceState(null, '', '/');
      void refresh('GET /api/session');
    },
  });
  const label = cn('truncate', compact ? 'sr-only' : 'max-lg:sr-only');
  const item = 'relative flex h-8 items-center gap-2.5 rounded-md px-2 font-medium';
  const account = (
    <button type="button" className={cn(item, 'min-w-0 grow px-1 hover:bg-hover')}>
      <span
        aria-hidden
        className="grid size-6 shrink-0 place-items-center rounded-full bg-accent-soft text-accent-ink text-xs uppercase"
      >
        {[...user.name][0]}
      </span>
      <span className={label}>{user.name}</span>
    </button>
  );
  return (
    <nav
      aria-label={t.navigation}
      className={cn('flex w-12 shrink-0 flex-col gap-0.5 px-2 py-2', !compact && 'lg:w-48')}
    >
      <div className="mb-2 flex h-12 items-center gap-2 px-1">
        <img src={icon} alt="" className="size-6" />
        <span className={cn(label, 'font-semibold text-base tracking-tight')}>Patchbay</span>
      </div>
      {sections.map((section) => {
        const link = (
          <Link
            key={section.name}
            to={homeOf(section)}
            aria-current={section === current ? 'page' : undefined}
            className={cn(
              item,
              'text-muted hover:bg-hover hover:text-ink aria-[current=page]:bg-line aria-[current=page]:text-ink',
              section.startsGroup && 'mt-4',
            )}
          >
            <section.icon />
            <span className={label}>{t.sections[section.name]}</span>
            {section.useCount && <Count useCount={section.useCount} compact={compact} />}
          </Link>
        );
        return compact ? (
          <Tooltip key={section.name} side="right" content={t.sections[section.name]}>
            {link}
          </Tooltip>
        ) : (
          link
        );
      })}
      <div className={cn('mt-auto flex flex-col-reverse gap-1 pb-1', !compact && 'lg:flex-row')}>
        <Menu trigger={account} align="start">
          <MenuLabel>{`${user.name} · ${t.roles[user.role]}`}</MenuLabel>
          <MenuItem icon={LogOut} onSelect={() => signOut.mutate({})}>
            {t.signOut}
          </MenuItem>
        </Menu>
        <PreferencesMenu />
      </div>
    </nav>
  );
}
