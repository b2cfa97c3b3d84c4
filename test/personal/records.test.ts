import { expect, test } from 'vitest';
import { ROUTE_RULES } from '../access/route-rules.ts';
import { signedIn } from '../access/visitor.ts';
import { serveWorkspace } from '../support/serve.ts';
import { keyHolder, serveOwn } from './own-api.ts';

const PAYLOADS = /diary of ann|ann's argument/;

test("no route shows a personal call's payloads to an editor, and an admin and the caller see them", async () => {
  const served = await serveOwn();
  const { api, ann, admin, runtime } = served;
  const editor = await signedIn(served, 'ed@example.com', { role: 'editor' });
  await ann.paste(api.issue('ann'));
  for (const tool of ['whoami', 'through', 'through', 'broken', 'asking'])
    await ann.call(tool, { note: "ann's argument" });
  await ann.call('maybe', { own: "ann's argument" });
  const { runs } = await runtime.store.runs.list({});
  expect(runs.map(({ personal }) => personal)).toEqual(Array(7).fill(true));

  const reads = [...ROUTE_RULES.caller, ...ROUTE_RULES.viewer, ...ROUTE_RULES.editor].filter((key) =>
    key.startsWith('GET'),
  );
  for (const { id, tool } of runs) {
    const paths = reads.map((key) =>
      key
        .slice(4)
        .replace(/(?<=runs\/):id|:run/, id)
        .replace(':id', 'own'),
    );
    paths.push(`/api/editor/files/own/last-run?tool=${tool}`, `/api/approvals?run=${id}`);
    for (const path of id === runs[0].id ? paths : paths.filter((one) => one.includes(id) || one.includes('?')))
      expect(JSON.stringify((await editor.send('GET', path)).body), path).not.toMatch(PAYLOADS);
    const preview = { template: '${{ args }}', run: id, variables: {} };
    expect((await editor.send('POST', '/api/editor/preview', preview)).status).toBe(403);
    expect((await editor.send('POST', `/api/runs/${id}/test`, {})).status).toBe(403);
  }
  const first = `/api/runs/${runs.at(-1).id}`;
  expect((await editor.send('GET', first)).body).toMatchObject({
    withheld: true,
    status: 'ok',
    steps: [{ kind: 'http' }],
  });
  for (const one of [ann, admin]) expect(JSON.stringify((await one.api('GET', first)).body)).toMatch(PAYLOADS);

  const search = '?search=diary of ann';
  expect((await editor.send('GET', `/api/runs${search}`)).body.runs).toEqual([]);
  expect((await editor.send('GET', `/api/run-count${search}`)).body.count).toBe(0);
  expect((await admin.api('GET', `/api/run-count${search}`)).body.count).toBe(6);
});

test('a personal run that waits stays private when another process goes on with it', async () => {
  const { api, ann, dir, runtime } = await serveOwn();
  await ann.paste(api.issue('ann'));
  const { run } = (await ann.call('asking'))._meta['patchbay/pending'];
  await runtime.close();
  const next = await serveWorkspace(dir);
  const [{ questions }] = await next.runtime.durable.listApprovals();
  const answer = { key: questions[0].key, action: 'accept' };
  expect((await keyHolder(next.url, ann.key).api('POST', `/api/approvals/${run}`, answer)).status).toBeLessThan(300);
  await expect
    .poll(() => next.runtime.store.runs.get(run), { timeout: 10_000 })
    .toMatchObject({ status: 'ok', personal: true });
  expect(api.requests).toHaveLength(1);
});
