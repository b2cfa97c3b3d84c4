import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { connect, serveWorkspace } from '../support/serve.ts';
import { writeFiles } from '../support/workspace.ts';

const SHOP = `resources:
  terms:
    uri: shop://terms
    result: No refunds.
  order:
    uri: shop://orders/{id}
    complete:
      id:
        result: [{ id: "\${{ args.id }}1" }, { id: "\${{ args.id }}2" }]
    steps:
      - if: \${{ args.id === '0' }}
        fail: No such order.
      - set: { id: "\${{ args.id }}" }
  manual:
    folder: ./docs
prompts:
  Review order:
    arguments:
      id: { required: true }
      tone: { complete: [kind, keen, blunt] }
    messages:
      - content: Review \${{ args.id }} in a \${{ args.tone ?? 'plain' }} tone.
      - role: assistant
        content: { type: image, data: AAAA, mimeType: image/png }
tools:
  media:
    content:
      - Hear this.
      - { type: audio, data: AAAA, mimeType: audio/wav }
      - { type: resource, resource: { uri: "shop://terms", text: No refunds. } }
  bad_media:
    content: [{ type: image, data: AAAA }]
`;

const FILES = {
  'servers/shop.yaml': SHOP,
  'docs/入门 guide.md': '\uFEFF# Hello',
  'docs/in/logo.png': Buffer.from([137, 80, 0]),
  'docs/.hidden': 'x',
  '.env': 'KEY=very-secret',
  'outside.txt': 'x',
};

describe.each(['modern', 'old'])('with the %s client', (era) => {
  async function open() {
    const served = await serveWorkspace(FILES);
    return { ...served, client: await connect(`${served.url}/s/shop/mcp`, { era, key: served.key }) };
  }

  test('fixed and templated resources are read by steps, and recorded', async () => {
    const { client, runtime } = await open();
    expect((await client.listResourceTemplates()).resourceTemplates.map((template) => template.uriTemplate)).toEqual([
      'shop://orders/{id}',
      'docs://manual/{+path}',
    ]);
    expect((await client.readResource({ uri: 'shop://terms' })).contents).toEqual([
      { uri: 'shop://terms', mimeType: 'text/plain', text: 'No refunds.' },
    ]);
    expect((await client.readResource({ uri: 'shop://orders/a%20b' })).contents[0].text).toBe('{"id":"a b"}');
    await expect(client.readResource({ uri: 'shop://orders/0' })).rejects.toThrow('No such order.');
    expect((await runtime.store.runs.list({ tool: 'resources/order' })).runs.map((run) => run.status)).toEqual([
      'error',
      'ok',
    ]);
    const { completion } = await client.complete({
      ref: { type: 'ref/resource', uri: 'shop://orders/{id}' },
      argument: { name: 'id', value: '4' },
    });
    expect(completion.values).toEqual(['41', '42']);
  });

  test('a folder is served and cannot be escaped', async () => {
    const { client, dir } = await open();
    symlinkSync(join(dir, 'outside.txt'), join(dir, 'docs/link.txt'));
    symlinkSync(dir, join(dir, 'docs/up'));
    const [, picture, guide, ...rest] = (await client.listResources()).resources;
    expect([picture.name, guide.name, rest]).toEqual(['in/logo.png', '入门 guide.md', []]);
    expect((await client.readResource(guide)).contents[0]).toMatchObject({
      mimeType: 'text/markdown',
      text: '# Hello',
    });
    expect((await client.readResource(picture)).contents[0]).toMatchObject({ mimeType: 'image/png', blob: 'iVAA' });
    for (const path of [
      '../outside.txt',
      '%2e%2e%2foutside.txt',
      '..%5coutside.txt',
      '.hidden',
      'link.txt',
      'up/outside.txt',
      join(dir, 'outside.txt'),
      'in',
      '%00',
    ]) {
      await expect(client.readResource({ uri: `docs://manual/${path}` })).rejects.toThrow('There is no resource');
    }
  });

  test('prompts take arguments and complete them', async () => {
    const { client } = await open();
    expect((await client.listPrompts()).prompts).toMatchObject([{ name: 'review_order', title: 'Review order' }]);
    const { messages } = await client.getPrompt({ name: 'review_order', arguments: { id: '7' } });
    expect(messages).toMatchObject([
      { role: 'user', content: { text: 'Review 7 in a plain tone.' } },
      { role: 'assistant', content: { type: 'image' } },
    ]);
    await expect(client.getPrompt({ name: 'review_order' })).rejects.toThrow('"id" is required');
    const { completion } = await client.complete({
      ref: { type: 'ref/prompt', name: 'review_order' },
      argument: { name: 'tone', value: 'K' },
    });
    expect(completion.values).toEqual(['kind', 'keen']);
  });

  test('a tool can give explicit blocks', async () => {
    const { client } = await open();
    expect((await client.callTool({ name: 'media' })).content.map((block) => block.type)).toEqual([
      'text',
      'audio',
      'resource',
    ]);
    expect((await client.callTool({ name: 'bad_media' })).content[0].text).toContain('"mimeType"');
  });
});

test("a subscriber hears when a folder's file changes, but not of a hidden one", async () => {
  const { url, key, dir } = await serveWorkspace(FILES);
  const client = await connect(`${url}/s/shop/mcp`, { era: 'legacy', key });
  const heard = new Set();
  client.setNotificationHandler('notifications/resources/updated', ({ params }) => void heard.add(params.uri));
  for (const uri of ['docs://manual/.hidden', 'docs://manual/in/logo.png']) await client.subscribeResource({ uri });
  const changeAndListen = () => {
    writeFiles(dir, { 'docs/.hidden': crypto.randomUUID(), 'docs/in/logo.png': crypto.randomUUID() });
    return [...heard];
  };
  await expect.poll(changeAndListen, { timeout: 15_000, interval: 200 }).toEqual(['docs://manual/in/logo.png']);
});
