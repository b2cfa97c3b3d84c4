import type { LanguageModelV3 } from '@ai-sdk/provider';
import type { Allowance } from '../base/byte-budget.ts';
import { PatchbayError } from '../base/errors.ts';
import { limitedBody } from '../base/limited-body.ts';
import { type Limits, raiseLimit } from '../base/limits.ts';
import { envFileName } from '../base/paths.ts';
import { formatBytes } from '../base/quantities.ts';
import type { Secrets } from '../base/secrets.ts';
import type { Env } from '../workflow/definition/surroundings.ts';
import { unmarkNumbers } from './long-numbers.ts';
import type { ModelSettings } from './model-schema.ts';
import { type ModelProvider, PROVIDERS } from './providers.ts';

/** What a model needs of its workspace. */
export interface ModelHost {
  settings: { model: ModelSettings };
  env: Env;
  secrets: Secrets;
  limits: Limits;
}

/** The workspace's model, as the settings were when it was opened. */
export interface Model {
  api: LanguageModelV3;
  provider: ModelProvider;
  settings: ModelSettings;
  keyVariable: string | undefined;
  /** Its signed reasoning is good only after the very tools and messages that it followed. */
  bindsReasoning: boolean;
  secrets: Secrets;
  limits: Limits;
  /** Its replies count against this. */
  allowance: Allowance;
}

/** Reads the settings without loading any SDK. `problem` says why the model cannot be asked. */
export function chooseModel({ settings: { model }, env }: ModelHost) {
  const provider = PROVIDERS[model.provider];
  const keyVariable = model.keyVariable ?? provider.keyVariable;
  const key = keyVariable && env[keyVariable]?.trim();
  const url = model.url ?? ((provider.urlVariable && env[provider.urlVariable]) || provider.url) ?? '';
  let problem: string | undefined;
  if (keyVariable && !key) {
    problem = `The model has no key. Set ${keyVariable} in ${envFileName()}, or choose another "model" in patchbay.yaml.`;
  } else if (key && /[^ -~]/.test(key)) {
    problem = `${keyVariable} holds a character that no key has. Copy the key into ${envFileName()} again.`;
  } else if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    problem = `${provider.urlVariable} is not an address. Write it like ${provider.url}, or remove it from ${envFileName()}.`;
  }
  return { provider, name: model.name ?? provider.name ?? '', url, keyVariable, key, problem };
}

export const replyTooLarge = (mostBytes: number): PatchbayError =>
  new PatchbayError('limit_exceeded', `The model's reply is over ${formatBytes(mostBytes)}. ${raiseLimit('reply')}`);

function modelFetch({ settings, limits }: ModelHost, allowance: Allowance): typeof fetch {
  return async (address, init) => {
    // Following a redirect would carry a key in a header such as x-api-key to wherever it points.
    const reply = await fetch(address, { ...init, body: unmarkNumbers(String(init?.body)), redirect: 'manual' });
    // A stream is held one event at a time, so its largest counts here. `requestReply` counts what is kept of each.
    let taken = 0;
    const limit = limitedBody(limits.reply, reply.ok && settings.model.stream, replyTooLarge, (_bytes, soFar) => {
      if (soFar > taken) allowance.take(soFar - taken);
      taken = Math.max(taken, soFar);
    });
    return new Response(reply.body?.pipeThrough(limit), reply);
  };
}

export async function openModel(host: ModelHost, allowance: Allowance): Promise<Model> {
  const { provider, name, url, keyVariable, key, problem } = chooseModel(host);
  if (problem) throw new PatchbayError('missing_env', problem, { status: 503 });
  const { secrets, limits } = host;
  if (key) secrets.add(key, `[secret ${keyVariable}]`);
  const api = await provider.load(name, { baseURL: url, apiKey: key, fetch: modelFetch(host, allowance) });
  // Gateways serve Claude under the other APIs too.
  const bindsReasoning = provider === PROVIDERS.anthropic || /claude/i.test(name);
  return { api, provider, settings: host.settings.model, keyVariable, bindsReasoning, secrets, limits, allowance };
}
