import { execFile } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { packageFile } from '../../src/base/paths.ts';
import { connect, serveWorkspace } from '../support/serve.ts';
import { eventually, fixture, host } from './hosting.ts';
import { comeBack, pressSignIn } from './protected-server.ts';
import { listenLocally } from './remote-servers.ts';

const SUITE = packageFile('node_modules/@modelcontextprotocol/conformance/dist/index.js');
const auth = (names) => names.split(/\s+/).map((name) => `auth/${name}`);
const AUTH_IN_BOTH = auth(`metadata-default metadata-var1 metadata-var2 metadata-var3 basic-cimd pre-registration
  scope-from-www-authenticate scope-from-scopes-supported scope-omitted-when-undefined scope-step-up scope-retry-limit
  token-endpoint-auth-basic token-endpoint-auth-post token-endpoint-auth-none`);

// Every scored client scenario but auth/offline-access-scope, which tries to reach a host on the network.
const SCENARIOS = {
  '2025-11-25': ['initialize', 'tools_call', 'elicitation-sep1034-client-defaults', 'sse-retry', ...AUTH_IN_BOTH],
  '2026-07-28': [
    ...['tools_call', 'request-metadata', 'sep-2322-client-request-state', 'json-schema-ref-no-deref'],
    ...['http-standard-headers', 'http-custom-headers', 'http-invalid-tool-headers'],
    ...AUTH_IN_BOTH,
    ...auth(`resource-mismatch offline-access-not-supported authorization-server-migration metadata-issuer-mismatch
      iss-supported iss-not-advertised iss-supported-missing iss-wrong-issuer iss-unexpected iss-normalized`),
  ],
};
const MOST_SIGN_INS = 3;
const SAMPLES = { string: 'text', number: 2, integer: 3, boolean: true, object: {}, array: [] };

/** Hosts the suite's mock, and uses all that it offers through Patchbay. An admin signs in when asked to. */
async function play(scenario, { url, context }) {
  const oauth = {
    clientId: context.client_id,
    clientSecret: context.client_secret,
    // The mock only compares this name; nothing fetches it.
    clientMetadataUrl:
      scenario === 'auth/basic-cimd' ? 'https://conformance-test.local/client-metadata.json' : undefined,
  };
  const hosted = await host({ url, oauth }, { open: serveWorkspace });
  const capabilities = { elicitation: { form: { applyDefaults: true } } };
  const client = await connect(`${hosted.url}/s/up/mcp`, { key: hosted.key, capabilities });
  client.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: {} }));

  for (let signIns = 0; ; signIns++) {
    const { status, lastError } = hosted.health();
    const said = status === 'down' ? lastError : JSON.stringify(await useEverything(client, context));
    if (!said.includes('Sign in') || signIns === MOST_SIGN_INS) break;
    const callback = await pressSignIn(hosted);
    const { history } = hosted.hosted().state;
    const before = history.length;
    if (!callback || (await comeBack(callback)).status !== 303) break;
    await eventually(() =>
      history
        .slice(before)
        .map((sample) => sample.status)
        .join(),
    ).toMatch(/starting,\w/);
  }
  await client.close();
  await hosted.runtime.close();
}

async function useEverything(client, { toolCalls }) {
  const { tools } = await client.listTools();
  const filled = ({ properties = {} }) =>
    Object.fromEntries(Object.entries(properties).map(([name, { type }]) => [name, SAMPLES[type] ?? null]));
  const calls = toolCalls ?? tools.map(({ name, inputSchema }) => ({ name, arguments: filled(inputSchema) }));
  // Patchbay would refuse a null that the tool's schema does not allow, so it is left out.
  const given = (args) => Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null));
  return Promise.all([
    ...calls.map(({ name, arguments: args }) => client.callTool({ name, arguments: given(args) })),
    ...(await client.listResources()).resources.map(({ uri }) => client.readResource({ uri })),
    ...(await client.listPrompts()).prompts.map(({ name }) => client.getPrompt({ name })),
  ]);
}

const cases = Object.entries(SCENARIOS).flatMap(([revision, names]) => names.map((name) => [revision, name]));

test.each(cases)('as a %s client: %s', async (revision, scenario) => {
  let handOver = (_scenario) => {};
  const handedOver = new Promise((resolve) => {
    handOver = resolve;
  });
  const { origin } = await listenLocally((_request, response, body) => handOver({ response, body }));
  const command = `${process.execPath} ${fixture('hand-over')} ${origin}`;
  const args = [SUITE, 'client', '--command', command, '--scenario', scenario, '--spec-version', revision];
  const verdict = new Promise((resolve) => {
    const suite = execFile(process.env.NODE24, args, (error, stdout, stderr) =>
      resolve({ error, report: stdout + stderr }),
    );
    onTestFinished(() => void suite.kill());
  });
  const { response, body } = await handedOver;
  await play(scenario, body).finally(() => response.end());
  const { error, report } = await verdict;
  expect(report, report).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed, 0 warnings/);
  expect(error).toBeNull();
});
