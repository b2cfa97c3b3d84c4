import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { listenForTest } from './loopback.ts';

/**
 * An OpenAI-compatible /v1/embeddings. Each of `topics` is a pattern, and a text's vector says which of them it matches.
 * Gives the `settings` for patchbay.yaml, every text that it was `sent`, and `failing`, which may be set.
 */
export async function startEmbeddings(topics, { key } = {}) {
  const mock = { sent: [], failing: false, settings: '' };
  const server = createServer(async (request, response) => {
    const answer = (status, body) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    const refuse = (status, message) => answer(status, { error: { message } });
    if (request.method !== 'POST' || request.url !== '/v1/embeddings') return refuse(404, 'Not found');
    if (key && request.headers.authorization !== `Bearer ${key}`) return refuse(401, 'Incorrect API key');
    const { model, input } = JSON.parse(await text(request));
    const texts = [input].flat();
    if (model !== 'topics') return refuse(404, 'No such model');
    if (texts.length > 2048 || texts.some((one) => typeof one !== 'string' || !one)) return refuse(400, 'Bad input');
    if (mock.failing) return refuse(503, 'The model is loading');
    mock.sent.push(...texts);
    const vectorOf = (one) => {
      const matches = topics.map((topic) => Number(topic.test(one)));
      return [...matches, Number(!matches.includes(1))];
    };
    answer(200, { object: 'list', model, data: texts.map((one, index) => ({ index, embedding: vectorOf(one) })) });
  });
  mock.settings = `embeddings:\n  url: ${await listenForTest(server)}/v1\n  name: topics\n`;
  return mock;
}
