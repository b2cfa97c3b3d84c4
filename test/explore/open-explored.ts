import { stringify } from 'yaml';
import { openWorkspace } from '../support/workspace.ts';

const ANYTHING = { type: 'object' };
const query = (settings = {}) => ({ query: { connection: 'db', sql: '${{ args.sql }}', ...settings } });

/** A server with the two tools, and variants of `run_query`, on one connection. */
export async function openExplored(connection, tools = {}) {
  const server = {
    connections: { db: connection },
    tools: {
      describe: {
        steps: [{ schema: { connection: 'db', search: '${{ args.search }}', tables: '${{ args.tables }}' } }],
      },
      query: { steps: [query()] },
      output: { steps: [{ id: 'q', ...query({ maxRows: 2 }) }], result: '${{ steps.q }}' },
      hurried: { steps: [{ ...query(), timeout: '700ms' }] },
      ...tools,
    },
  };
  for (const tool of Object.values(server.tools)) Object.assign(tool, { description: 'A tool.', input: ANYTHING });
  const { call } = await openWorkspace({ 'servers/shop.yaml': stringify(server, { aliasDuplicateObjects: false }) });
  return {
    call: (tool, args, overrides) => call(`shop/${tool}`, args, overrides),
    query: async (sql) => (await call('shop/query', { sql })).text,
    describe: async (args = {}) => (await call('shop/describe', args)).text,
  };
}
