import { createPreference } from '../theme/preference.ts';

export const language = createPreference('language', ['en', 'zh'], navigator.language.startsWith('zh') ? 'zh' : 'en');

export const LOCALES = { en: 'en', zh: 'zh-CN' } as const;

function applyLanguage(): void {
  document.documentElement.lang = LOCALES[language.get()];
}

applyLanguage();
language.subscribe(applyLanguage);

/** Makes a feature's message hook. A message that is missing in Chinese, or takes other values, is a type error. */
export function defineMessages<Messages>(messages: { en: Messages; zh: NoInfer<Messages> }): () => Messages {
  return function useMessages() {
    return messages[language.useValue()];
  };
}
