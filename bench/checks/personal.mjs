import { openTool } from '../harness/mcp-request.mjs';
import { compareClosely, finding } from '../harness/measure.mjs';
import { checkRecords, createWorkspace, patchbay, startPatchbay } from '../harness/patchbay.mjs';
import { serverFile, WORKLOADS } from '../harness/workloads.mjs';

const CONNECTIONS = 40;
const CALLERS_EACH = 25;

const withAuth = (auth) => serverFile('workloads').replace(/^( +)http: .*MOCK_URL.*$/m, `$&\n$1auth: ${auth}`);

/** The http workload from 1,000 keys in turn: each with its own token, against all with one shared token. */
export async function personal(bench) {
  const workspace = createWorkspace({
    own: withAuth('{ personal: true }'),
    shared: withAuth('{ bearer: "${{ env.SHARED_TOKEN }}" }'),
  });
  const admin = patchbay('keys', 'create', 'admin', '--admin', '--dir', workspace.dir);
  const server = await startPatchbay(workspace, { ...bench, env: { SHARED_TOKEN: crypto.randomUUID() } });
  const api = async (key, method, path, body) => {
    const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json' };
    const response = await fetch(`${server.origin}/api/${path}`, { method, headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response.status === 204 ? undefined : response.json();
  };
  const keys = [];
  while (keys.length < CONNECTIONS * CALLERS_EACH) {
    const { key } = await api(admin, 'POST', 'keys', { name: `caller-${keys.length}` });
    await api(key, 'PUT', 'me/credentials/own/mock', { token: crypto.randomUUID() });
    keys.push(key);
  }

  // Each connection's turns are its own callers, so every call comes from another caller than the last 999.
  const sideOf = async (id) => {
    const url = `${server.origin}/s/${id}/mcp`;
    const callers = await Promise.all(keys.map((key) => openTool({ url, key }, 'modern', 'http', { desktop: true })));
    return Array.from({ length: CONNECTIONS }, (_, at) => ({
      url,
      withTool: (turn) => callers[at * CALLERS_EACH + turn],
    }));
  };
  const turns = Array.from({ length: CALLERS_EACH }, (_, tool) => ({ ...WORKLOADS.http, tool }));
  const sides = [await sideOf('own'), await sideOf('shared')];
  const timing = { ...bench, connections: CONNECTIONS, warmSeconds: Math.max(3, bench.warmSeconds) };
  const { ratio, perSecond, calls } = await compareClosely(sides, { turns }, timing);
  await server.stop();
  checkRecords(workspace, calls);
  return [
    finding('1,000 callers with their own tokens / with a shared one', ratio, 'x', { atLeast: 0.9 }),
    finding('calls with the shared one', perSecond, '/s'),
  ];
}
