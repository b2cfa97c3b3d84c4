import { createPreference } from './preference.ts';

export const theme = createPreference('theme', ['system', 'light', 'dark'], 'system');

function applyTheme(): void {
  document.documentElement.dataset.theme = theme.get();
}

applyTheme();
theme.subscribe(applyTheme);
