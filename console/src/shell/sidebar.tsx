import { LogOut } from 'lucide-react';
import { useState } from 'react';
import { Link, useNavigate } from 'react-router';
import { useAction } from '../api/hooks.ts';
import { signedOut, type User } from '../session/use-session.ts';
import icon from '../theme/icon.svg';
import { cn } from '../ui/cn.ts';
import { FormDialog } from '../ui/dialog.tsx';
import { Menu, MenuItem, MenuLabel } from '../ui/menu.tsx';
import { Tooltip } from '../ui/tooltip.tsx';
import { useMessages } from './messages.ts';
import { PreferencesMenu } from './preferences-menu.tsx';
import { homeOf, type Section } from './sections.ts';

interface SidebarProps {
  user: User;
  sections: Section[];
  current: Section | undefined;
  /** Icons only, to leave room for a canvas. A narrow window gets the same, and a phone a bar at the bottom. */
  compact: boolean;
}

function Count({ useCount, compact }: { useCount(): number | undefined; compact: boolean }) {
  const count = useCount();
  if (!count) return null;
  const place = compact ? '-top-0.5 -right-1' : 'max-lg:-top-0.5 -right-1 lg:right-2';
  return (
    <span
      className={cn(
        'absolute min-w-4 rounded-full bg-accent px-1 text-center text-[11px] text-white leading-4',
        place,
        'max-sm:top-0 max-sm:right-auto max-sm:left-1/2 max-sm:ml-1',
      )}
    >
      {count}
    </span>
  );
}

/** A view with unsaved work says so as it does to the browser. */
const hasUnsavedWork = (): boolean => !dispatchEvent(new Event('beforeunload', { cancelable: true }));

export function Sidebar({ user, sections, current, compact }: SidebarProps) {
  const t = useMessages();
  const navigate = useNavigate();
  const minor = sections.filter(({ isMinor }) => isMinor);
  const [isConfirming, setIsConfirming] = useState(false);
  const signOut = useAction('DELETE /api/session', {
    onSuccess() {
      // The next person starts at the front, not at this one's conversation or record.
      history.replaceState(null, '', '/');
      signedOut();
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
      className={cn('flex shrink-0 gap-0.5 p-1 sm:w-12 sm:flex-col sm:p-2', !compact && 'lg:w-48')}
    >
      <div className="mb-2 flex h-12 items-center gap-2 px-1 max-sm:hidden">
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
              'max-sm:h-11 max-sm:min-w-0 max-sm:flex-auto max-sm:flex-col max-sm:justify-center max-sm:gap-0.5 max-sm:px-0',
              section.isMinor && 'max-sm:hidden',
              section === minor[0] && 'mt-4',
            )}
          >
            <section.icon />
            <span className={cn(label, 'max-sm:not-sr-only! max-sm:text-[10px] max-sm:leading-3')}>
              {t.sections[section.name]}
            </span>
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
      <div
        className={cn(
          'flex max-sm:items-center sm:mt-auto sm:flex-col-reverse sm:gap-1 sm:pb-1',
          !compact && 'lg:flex-row',
        )}
      >
        <Menu trigger={account} align="start">
          <MenuLabel>{`${user.name} · ${t.roles[user.role]}`}</MenuLabel>
          {minor.map((section) => (
            <MenuItem
              key={section.name}
              icon={section.icon}
              className="sm:hidden"
              onSelect={() => navigate(homeOf(section))}
            >
              {t.sections[section.name]}
            </MenuItem>
          ))}
          <MenuItem icon={LogOut} onSelect={() => (hasUnsavedWork() ? setIsConfirming(true) : signOut.mutate({}))}>
            {t.signOut}
          </MenuItem>
        </Menu>
        <PreferencesMenu />
      </div>
      {isConfirming && (
        <FormDialog
          danger
          title={t.signOutTitle}
          description={t.signOutHint}
          action={t.signOut}
          busy={signOut.isPending}
          onClose={() => setIsConfirming(false)}
          onSubmit={() => signOut.mutate({})}
        />
      )}
    </nav>
  );
}
