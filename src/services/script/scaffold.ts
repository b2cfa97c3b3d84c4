/** The files of a new service, by their place in the workspace. */
export function scaffold(id: string): { scriptPath: string; script: string; serverFile: string } {
  const scriptPath = `services/${id}/index.ts`;
  const serverFile = `description: Say here what this service is for.

service:
  script: ${scriptPath} # Restarts when code in its folder changes.
  # It sees no other variables than these, and a few such as PATH.
  # env:
  #   API_KEY: \${{ env.API_KEY }}
`;
  const script = `// An MCP server on standard input and output. Patchbay supplies the TypeScript loader and the SDK, so there is
// nothing to install or build. What you print with console.log goes to the service's log.
import { type CallToolResult, ProtocolError, ProtocolErrorCode, Server, type Tool } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

// Patchbay checks each call against its tool's inputSchema before it gets here.
const tools: Tool[] = [
  {
    name: 'greet',
    description: 'Greets someone by name.',
    inputSchema: {
      type: 'object',
      properties: { name: { type: 'string', description: 'Who to greet.' } },
      required: ['name'],
    },
    // Leave this out for a tool that changes something: a read-only call may be retried, and needs no approval.
    annotations: { readOnlyHint: true },
  },
];

async function callTool(name: string, args: Record<string, unknown>): Promise<CallToolResult> {
  switch (name) {
    case 'greet':
      return { content: [{ type: 'text', text: \`Hello, \${args.name}!\` }] };
    default:
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, \`Unknown tool "\${name}".\`);
  }
}

serveStdio(() => {
  const server = new Server({ name: '${id}', version: '0.1.0' }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', () => ({ tools }));
  server.setRequestHandler('tools/call', ({ params }) => callTool(params.name, params.arguments ?? {}));
  return server;
});
`;
  return { scriptPath, script, serverFile };
}
