import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { Publisher } from '../../src/authoring/publish/publisher.ts';
import { updateDigests } from '../../src/calls/insights/keep-digests.ts';
import { reportInsights } from '../../src/calls/insights/report.ts';
import { storeRuns } from '../console/stored-runs.ts';
import { recordsOf } from '../durable/harness.ts';
import { runCli, serveWorkspace } from '../support/serve.ts';
import { openWorkspace } from '../support/workspace.ts';
import { insightsOf, servedWithMistakes } from './traffic.ts';

/** Works each tool's figures out afresh from whole records. */
function expectAgreement({ tools, totals }, records) {
  const called = tools.filter(({ calls }) => calls > 0);
  expect(totals.calls).toBe(records.length);
  for (const { server, tool, p50Ms, p95Ms, ...figures } of called) {
    const own = records.filter((run) => run.server === server && run.tool === tool);
    const errors = own.filter(({ status }) => status === 'error').length;
    const callers = new Set(own.map(({ caller }) => caller.id)).size;
    expect(figures, tool).toMatchObject({ calls: own.length, callers, errors, errorRate: errors / own.length });
    const times = own.flatMap(({ durationMs }) => durationMs ?? []).sort((a, b) => a - b);
    for (const [percent, given] of Object.entries({ 50: p50Ms, 95: p95Ms })) {
      const exact = times[Math.ceil((times.length * Number(percent)) / 100) - 1];
      expect(Math.abs(given - exact), tool).toBeLessThanOrEqual(Math.max(0.0051, exact * 0.005));
    }
  }
}

export function insightTests(makeEnv) {
  test('each known mistake is found, with figures that agree with "runs export"', async () => {
    const env = await makeEnv();
    const served = await servedWithMistakes(env);
    const insights = await insightsOf(served);
    const input = ['tools', 'find_orders', 'input', 'properties'];
    expect(insights.findings).toMatchObject([
      {
        kind: 'errors_rose',
        count: 8,
        path: ['tools', 'Stock level'],
        rise: { before: { calls: 20, errors: 0 }, after: { version: 2 } },
      },
      { kind: 'wrong_argument', subject: 'limit', count: 6, path: [...input, 'limit'] },
      { kind: 'invented_argument', tool: 'find_orders', subject: 'sort', count: 4, path: input },
      { kind: 'invented_argument', tool: 'get_order', subject: 'order_id', count: 2 },
      { kind: 'unknown_tool', server: 'shop', subject: 'cancel_order', count: 3 },
      { kind: 'unknown_tool', server: 'data', subject: 'drop_table', count: 2 },
      { kind: 'result_cut', tool: 'export_orders', count: 5 },
      { kind: 'empty_search', subject: 'weather forecast', count: 2 },
      { kind: 'repeated_query', subject: 'select id from orders where city = ?', count: 4 },
      { kind: 'never_called', tool: 'archive', path: ['tools', 'archive'] },
    ]);

    const command = async (...args) => (await runCli([...args, '--dir', served.dir], { env })).stdout;
    const records = (await command('runs', 'export'))
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expectAgreement(
      insights,
      records.filter(({ request, tool }) => request.method === 'tools/call' && tool !== 'cancel_order'),
    );
    const invented = records.filter(({ request }) => request.params.arguments?.sort).map(({ id }) => id);
    expect(insights.findings[2].runs).toEqual(invented.reverse());
    // The record holds 60,000 words, of which the caller read only the start.
    const { meanResultTokens } = insights.tools.find(({ tool }) => tool === 'export_orders');
    expect(meanResultTokens).toBeGreaterThan(served.runtime.limits.result / 8);
    expect(meanResultTokens).toBeLessThan(served.runtime.limits.result / 3);

    const printed = await command('insights', '--since', '1h', '--server', 'shop');
    expect(printed).toMatch(/shop\/find_orders +41 +3 +17.1%/);
    expect(printed).toContain('version 2: from 0% to 100%');
    expect(printed).not.toContain('data');
  }, 60_000);

  test('stored sums agree with the records for any period, and after runs end, come late or are removed', async () => {
    const served = await serveWorkspace({}, { env: await makeEnv() });
    const { runtime } = served;
    const { db } = runtime.store;
    const start = Date.now() - 3_600_000;
    await storeRuns(runtime, 16_000, (index) => ({
      at: start + index * 10,
      tool: `tool_${index % 3}`,
      caller: `caller_${index % (1 + (index >> 10))}`,
      status: index === 7000 ? 'waiting' : index % 7 ? 'ok' : 'error',
      ms: ((index * 7919) % 100_003) / 37,
    }));
    const sums = () => db.selectFrom('run_digests').select('runs').orderBy('from_id').execute();
    async function check(since = start, until = Date.now()) {
      const records = (await recordsOf(runtime)).filter(
        ({ startedAt }) => Date.parse(startedAt) >= since && Date.parse(startedAt) <= until,
      );
      const [from, to] = [since, until].map((time) => new Date(time).toISOString());
      expectAgreement(await insightsOf(served, `?since=${from}&until=${to}&whole=true`), records);
    }
    await Promise.all([updateDigests(runtime, setImmediate), updateDigests(runtime, setImmediate)]);
    expect(await sums()).toEqual([{ runs: 5000 }, { runs: 5000 }, { runs: 5000 }]);
    await check(start + 12_340, start + 123_450);
    await db.updateTable('runs').set({ status: 'error' }).where('status', '=', 'waiting').execute();
    await db
      .deleteFrom('runs')
      .where('started_at', '<', start + 500)
      .execute();
    await storeRuns(runtime, 3, (index) => ({ at: start + 110_005 + index, tool: 'late' }));
    await check();
    await db.deleteFrom('runs').execute();
    await updateDigests(runtime, setImmediate);
    expect(await sums()).toEqual([]);
  }, 60_000);

  test('a report that runs out of time says how much it covers, newest first, and the next ones get further', async () => {
    const { runtime } = await openWorkspace({}, { env: await makeEnv() });
    const source = 'tools: { old: { result: a }, new: { result: b }, unused: { result: c } }';
    await new Publisher(runtime).save('shop', source, { identity: localIdentity() });
    const start = Date.now() - 3_600_000;
    await storeRuns(runtime, 21_000, (at) => ({ at: start + at, server: 'shop', tool: at < 10 ? 'old' : 'new' }));
    const late = () => reportInsights(runtime, {}, localIdentity(), Number.NEGATIVE_INFINITY);
    const first = await late();
    expect(first).toMatchObject({
      partial: { read: 10_000, records: 21_000 },
      totals: { calls: 10_000 },
      findings: [],
    });
    expect(first.tools.map(({ tool }) => tool)).toEqual(['new']);
    expect((await late()).partial).toEqual({ read: 20_000, records: 21_000 });
    const last = await late();
    expect(last.partial).toBeUndefined();
    expect(last.findings).toMatchObject([{ kind: 'never_called', tool: 'unused' }]);
    expectAgreement(last, await recordsOf(runtime));
  }, 60_000);
}
