import { hash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { collectDefaultMetrics, type Metric, Registry } from 'prom-client';
import { PatchbayError } from '../../base/errors.ts';
import { VERSION } from '../../base/version.ts';
import { BUCKETS, type CallTally } from '../../calls/call-tally.ts';
import type { Runtime } from '../runtime.ts';
import { serverStatuses } from '../server-status.ts';

interface Sample {
  value: number;
  labels?: Record<string, string | number>;
  metricName?: string;
}

const DURATION = 'patchbay_call_duration_seconds';

/** Answers `/metrics` in Prometheus's text format. */
export function metricsRoute(runtime: Runtime, tally: CallTally) {
  const registry = createRegistry(runtime, tally);
  return async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    await assertMayScrape(runtime, request.headers.authorization);
    const text = await registry.metrics();
    response.writeHead(200, { 'Content-Type': registry.contentType, 'Cache-Control': 'no-store' }).end(text);
  };
}

/** The token grants nothing else, and is checked without the database, whose outage is when metrics matter most. */
async function assertMayScrape({ env, access }: Runtime, authorization = ''): Promise<void> {
  const token = env.PATCHBAY_METRICS_TOKEN;
  const digest = (text: string): Buffer => hash('sha256', text, 'buffer');
  if (token && timingSafeEqual(digest(authorization), digest(`Bearer ${token}`))) return;
  const { role } = await access.authenticate(authorization || undefined);
  if (role === 'admin') return;
  throw new PatchbayError(
    role ? 'forbidden' : 'unauthorized',
    'Metrics are not public. Send PATCHBAY_METRICS_TOKEN or an admin key as "Authorization: Bearer".',
  );
}

function createRegistry(runtime: Runtime, tally: CallTally): Registry {
  const { runner, store, limits } = runtime;
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  const add = (name: string, type: string, help: string, samples: () => Iterable<Sample>): void => {
    const get = async () => ({ name, type, help, values: [...samples()] });
    registry.registerMetric({ name, get } as unknown as Metric);
  };
  const gauge = (name: string, help: string, read: () => number): void =>
    add(name, 'gauge', help, () => [{ value: read() }]);

  add('patchbay_calls_total', 'counter', 'Calls that have ended.', () => callSamples(tally));
  add(DURATION, 'histogram', 'From the start of a call until its record is committed.', () => durationSamples(tally));
  add('patchbay_call_errors_total', 'counter', 'Failed and refused calls, by error code.', () =>
    [...tally.errors].map(([code, value]) => ({ value, labels: { code } })),
  );
  gauge('patchbay_calls_in_flight', 'Calls running now.', () => runner.active.size);
  gauge('patchbay_calls_in_flight_limit', 'limits.callsInFlight.', () => limits.callsInFlight);
  gauge('patchbay_records_waiting', 'Records waiting for a commit.', () => store.writer.backlog);
  gauge('patchbay_store_up', '1 while calls can be recorded.', () => Number(!store.writer.failure));
  add('patchbay_server_health', 'gauge', "1 for each server's present status.", () =>
    serverStatuses(runtime, '').map(({ id, health }) => ({ value: 1, labels: { server: id, status: health.status } })),
  );
  add('patchbay_server_version', 'gauge', 'The version of each server that is live.', () =>
    serverStatuses(runtime, '').map(({ id, version }) => ({ value: version ?? 0, labels: { server: id } })),
  );
  add('patchbay_info', 'gauge', 'The release and the kind of store.', () => [
    { value: 1, labels: { version: VERSION, store: store.backend.kind } },
  ]);
  return registry;
}

function* callSamples({ servers }: CallTally): Generator<Sample> {
  for (const [server, tools] of servers) {
    for (const [tool, { byStatus }] of tools)
      for (const [status, value] of Object.entries(byStatus)) yield { value, labels: { server, tool, status } };
  }
}

function* durationSamples({ servers }: CallTally): Generator<Sample> {
  for (const [server, tools] of servers) {
    for (const [tool, { inBucket, seconds }] of tools) {
      let value = 0;
      for (const [at, bound] of BUCKETS.entries()) {
        value += inBucket[at] ?? 0;
        const le = bound === Infinity ? '+Inf' : bound;
        yield { metricName: `${DURATION}_bucket`, value, labels: { server, tool, le } };
      }
      yield { metricName: `${DURATION}_sum`, value: seconds, labels: { server, tool } };
      yield { metricName: `${DURATION}_count`, value, labels: { server, tool } };
    }
  }
}
