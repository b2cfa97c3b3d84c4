import { connect } from '../support/serve.ts';

export const form = (message) => ({
  method: 'elicitation/create',
  params: { message, requestedSchema: { type: 'object', properties: { name: { type: 'string' } } } },
});
export const SAMPLING = {
  method: 'sampling/createMessage',
  params: { messages: [{ role: 'user', content: { type: 'text', text: 'Hi' } }], maxTokens: 5 },
};
export const SAMPLED = { role: 'assistant', model: 'mock', content: { type: 'text', text: 'Hello' } };
export const ROOTS = { roots: [{ uri: 'file:///project' }] };
const capabilities = { elicitation: { form: {} }, sampling: {}, roots: {} };

/** A client that answers a form with its own name and the question. */
export async function answering({ url, key }, era, name = era) {
  const client = await connect(`${url}/s/up/mcp`, { era, key, capabilities });
  client.setRequestHandler('elicitation/create', ({ params }) => ({
    action: 'accept',
    content: { name: `${name}: ${params.message}` },
  }));
  client.setRequestHandler('sampling/createMessage', () => SAMPLED);
  client.setRequestHandler('roots/list', () => ROOTS);
  const ask = async (question) =>
    JSON.parse((await client.callTool({ name: 'ask', arguments: question })).content[0].text);
  return { client, ask };
}
