import { fixture, node } from './hosting.ts';
import { startRemote } from './remote-servers.ts';

const remote = (kind) => async () => ({ url: (await startRemote(kind)).url });

/** The SDK fixture by every transport and era: a name, what gives its `service`, and the revision that is agreed. */
export const UPSTREAMS = [
  ['modern stdio', async () => ({ ...node(fixture('sdk-server')), protocol: 'modern' }), '2026-07-28'],
  ['legacy stdio', async () => ({ ...node(fixture('sdk-server')), protocol: 'legacy' }), '2025-11-25'],
  ['modern HTTP', remote('modern'), '2026-07-28'],
  ['legacy HTTP', remote('legacy'), '2025-11-25'],
  ['SSE', remote('sse'), '2025-11-25'],
];
