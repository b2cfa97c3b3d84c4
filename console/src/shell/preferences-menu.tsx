import { Monitor, Moon, Settings2, Sun } from 'lucide-react';
import { language } from '../i18n/language.ts';
import { theme } from '../theme/theme.ts';
import { IconButton } from '../ui/button.tsx';
import { Menu, MenuChoice, MenuSeparator } from '../ui/menu.tsx';
import { useMessages } from './messages.ts';

const LANGUAGES = [
  { value: 'en', label: <span lang="en">English</span> },
  { value: 'zh', label: <span lang="zh-CN">简体中文</span> },
] as const;

export function PreferencesMenu() {
  const t = useMessages();
  const themes = [
    { value: 'system', label: t.system, icon: Monitor },
    { value: 'light', label: t.light, icon: Sun },
    { value: 'dark', label: t.dark, icon: Moon },
  ] as const;
  return (
    <Menu trigger={<IconButton icon={Settings2} label={t.preferences} />}>
      <MenuChoice label={t.theme} value={theme.useValue()} onChange={theme.set} options={themes} />
      <MenuSeparator />
      <MenuChoice label={t.language} value={language.useValue()} onChange={language.set} options={LANGUAGES} />
    </Menu>
  );
}
