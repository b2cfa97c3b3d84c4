import { z } from 'zod';
import { messageOf, PatchbayError } from '../base/errors.ts';
import { limitedBody } from '../base/limited-body.ts';
import { envFileName } from '../base/paths.ts';
import type { Embedder } from '../base/text/meaning.ts';
import { type ModelHost, replyTooLarge } from './model.ts';
import type { EmbeddingsSettings } from './model-schema.ts';

const TEXTS_PER_REQUEST = 32;
/** In characters. Models refuse a text past their limit in tokens, and its start says what it is about. */
const LONGEST_TEXT = 4000;
const LONGEST_QUOTE = 300;

const replySchema = z.object({
  data: z.array(z.object({ index: z.int().optional(), embedding: z.array(z.number()) })),
});

type Host = Pick<ModelHost, 'env' | 'secrets' | 'limits'>;

/** A client of an OpenAI-compatible `/embeddings`. `undefined` when the workspace has set none. */
export function embedderOf(settings: EmbeddingsSettings | undefined, host: Host): Embedder | undefined {
  if (!settings) return undefined;
  return {
    id: `${settings.name} ${settings.url}`,
    async embed(texts, signal) {
      const vectors: Float32Array[] = [];
      for (let at = 0; at < texts.length; at += TEXTS_PER_REQUEST) {
        vectors.push(...(await request(texts.slice(at, at + TEXTS_PER_REQUEST), settings, host, signal)));
      }
      return vectors;
    },
  };
}

async function request(
  texts: readonly string[],
  { url, name, keyVariable, timeout }: EmbeddingsSettings,
  { env, secrets, limits }: Host,
  signal: AbortSignal | undefined,
): Promise<Float32Array[]> {
  const failure = (what: string, remedy = 'Check "embeddings" in patchbay.yaml.', retry?: 'transient'): PatchbayError =>
    new PatchbayError('model_error', `The embeddings model ${secrets.mask(what).slice(0, LONGEST_QUOTE)}. ${remedy}`, {
      retry,
    });
  const key = keyVariable && env[keyVariable]?.trim();
  if (keyVariable && !key) throw failure('has no key', `Set ${keyVariable} in ${envFileName()}.`);
  if (key) secrets.add(key, `[secret ${keyVariable}]`);
  const deadline = AbortSignal.timeout(timeout);
  let reply: Response;
  let body: string;
  try {
    reply = await fetch(`${url.replace(/\/+$/, '')}/embeddings`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) },
      body: JSON.stringify({
        model: name,
        input: texts.map((text) => secrets.mask(text).slice(0, LONGEST_TEXT) || ' '),
      }),
      redirect: 'manual',
      signal: signal ? AbortSignal.any([signal, deadline]) : deadline,
    });
    body = await new Response(reply.body?.pipeThrough(limitedBody(limits.reply, false, replyTooLarge))).text();
  } catch (error) {
    if (deadline.aborted || signal?.aborted) throw failure('did not answer in time');
    throw failure(`could not be reached (${messageOf(Object(error).cause ?? error)})`);
  }
  if (reply.status === 429) throw failure('answered 429, since it is asked too often', 'Try again later.', 'transient');
  if (!reply.ok) throw failure(`answered ${reply.status}: ${body.replace(/\s+/g, ' ')}`);
  const vectors = vectorsIn(body);
  const size = vectors?.[0]?.length;
  if (!size || vectors.length !== texts.length || vectors.some(({ length }) => length !== size))
    throw failure('did not give one vector for each text');
  return vectors;
}

function vectorsIn(body: string): Float32Array[] | undefined {
  try {
    const { data } = replySchema.parse(JSON.parse(body));
    return data
      .sort((a, b) => (a.index ?? 0) - (b.index ?? 0))
      .map(({ embedding }) => {
        const length = Math.hypot(...embedding) || 1;
        return Float32Array.from(embedding, (value) => value / length);
      });
  } catch {
    return undefined;
  }
}
