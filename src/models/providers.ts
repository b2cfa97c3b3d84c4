import type { JSONObject, LanguageModelV3 } from '@ai-sdk/provider';
import { markToolInputs } from './long-numbers.ts';
import type { ModelSettings } from './model-schema.ts';

interface Access {
  baseURL: string;
  apiKey: string | undefined;
  fetch: typeof fetch;
}

export interface ModelProvider {
  label: string;
  /** The defaults of the settings of the same names. */
  name?: string;
  url?: string;
  keyVariable?: string;
  urlVariable?: string;
  options?: JSONObject;
  /** The key under which its package looks for options. */
  optionsKey: string;
  /** Its servers add fields to their replies that its package does not know. */
  addsFields?: boolean;
  load(name: string, access: Access): Promise<LanguageModelV3>;
}

export const PROVIDERS: Record<ModelSettings['provider'], ModelProvider> = {
  deepseek: {
    label: 'DeepSeek',
    name: 'deepseek-flash',
    url: 'https://api.deepseek.com',
    keyVariable: 'DEEPSEEK_API_KEY',
    urlVariable: 'DEEPSEEK_BASE_URL',
    optionsKey: 'deepseek',
    load: async (name, access) => (await import('@ai-sdk/deepseek')).createDeepSeek(access)(name),
  },
  openai: {
    label: 'OpenAI',
    name: 'gpt-5.6-terra',
    url: 'https://api.openai.com/v1',
    keyVariable: 'OPENAI_API_KEY',
    urlVariable: 'OPENAI_BASE_URL',
    // Conversations are kept here, so OpenAI need not keep them; reasoning then travels encrypted.
    options: { store: false },
    optionsKey: 'openai',
    // Its current models take tools together with reasoning only on /responses.
    load: async (name, access) => (await import('@ai-sdk/openai')).createOpenAI(access).responses(name),
  },
  anthropic: {
    label: 'Anthropic',
    name: 'claude-sonnet-5-6',
    url: 'https://api.anthropic.com/v1',
    keyVariable: 'ANTHROPIC_API_KEY',
    urlVariable: 'ANTHROPIC_BASE_URL',
    optionsKey: 'anthropic',
    async load(name, access) {
      const { createAnthropic } = await import('@ai-sdk/anthropic');
      return createAnthropic({ ...access, fetch: (...request) => access.fetch(...request).then(markToolInputs) })(name);
    },
  },
  'openai-compatible': {
    label: 'The model server',
    optionsKey: 'compatible',
    addsFields: true,
    async load(name, access) {
      const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
      return createOpenAICompatible({ ...access, name: 'compatible', includeUsage: true })(name);
    },
  },
};
