import { createServer } from 'node:http';
import { localIdentity } from '../../src/access/identity.ts';
import { Chat } from '../../src/serve/chat/chat.ts';
import { listenForTest } from '../support/loopback.ts';
import { latestResults, startModel } from '../support/model.ts';
import { makeWorkspace, openWorkspace, writeFiles } from '../support/workspace.ts';

export const SHOP = `
connections:
  till:
    http: \${{ env.TILL_URL }}
tools:
  price:
    description: The price of an item.
    input:
      type: object
      properties:
        item: { type: string }
      required: [item]
    result: \${{ args.item }} costs 3
  slow:
    steps:
      - progress: Counting
      - wait: 1m
  order:
    description: Orders an item.
    input:
      type: object
      properties:
        item: { type: string }
      required: [item]
    steps:
      - http:
          connection: till
          method: POST
          path: /orders/\${{ args.item }}
`;

/** A model that makes these calls after each message, and then repeats their results. */
export const callsThenEchoes =
  (...calls) =>
  (request) =>
    request.messages.at(-1).role === 'user'
      ? { reasoning: 'I need the tools.', calls }
      : { reasoning: 'Now I know.', text: latestResults(request).join(' | ') };

/** The files and surroundings of a workspace with a shop. `orders` has each write; one for "stuck" is never answered. */
export async function prepareShop(script, files = {}) {
  const orders: string[] = [];
  const till = createServer((request, response) => {
    orders.push(request.url?.split('/').at(-1) ?? '');
    if (orders.at(-1) !== 'stuck') response.end('ordered');
  });
  const tillUrl = await listenForTest(till);
  const model = await startModel(script);
  const env = { ...model.env, TILL_URL: tillUrl };
  return { orders, model, env, dir: makeWorkspace({ 'servers/shop.yaml': SHOP, ...files }) };
}

/** Opens the chat of a prepared workspace. Opening it again stands for a restart, or for a second process. */
export async function openChat({ dir, env }) {
  const { runtime } = await openWorkspace(dir, { env });
  const chat = Chat.of(runtime);
  const send = (request, options = {}) =>
    chat.send(typeof request === 'string' ? { message: request } : request, { identity: localIdentity(), ...options });
  return { runtime, chat, send };
}

export async function openShop(script, files = {}, env = {}) {
  const shop = await prepareShop(script, files);
  Object.assign(shop.env, env);
  return { ...shop, ...(await openChat(shop)) };
}

/** The shop with these `model` settings, at the mock. `settings` is the rest of patchbay.yaml. */
export async function openWithModel(modelSettings, script, files = {}, settings = '') {
  const shop = await prepareShop(script, files);
  const url = shop.model.url + (modelSettings.includes('gemini') ? '/v1beta/openai' : '');
  const model = `model: { url: "${url}", keyVariable: DEEPSEEK_API_KEY, ${modelSettings} }`;
  writeFiles(shop.dir, { 'patchbay.yaml': `${model}\n${settings}` });
  return { ...shop, ...(await openChat(shop)) };
}
