const VERSIONS = { modern: '2026-07-28', legacy: '2025-06-18' };
const CLIENT = { name: 'bench', version: '1.0.0' };
const DESKTOP = { elicitation: {}, sampling: {}, roots: { listChanged: true } };

export const ERAS = Object.keys(VERSIONS);

async function post(url, headers, message) {
  const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify({ jsonrpc: '2.0', ...message }) });
  const text = await response.text();
  if (!response.ok) throw new Error(`${url} answered ${message.method} with ${response.status}: ${text}`);
  return response;
}

/**
 * Opens the conversation as a client of that era would, and gives what is needed to call one tool; `withTool` gives
 * that for another. A desktop client declares its capabilities, and asks for progress on each call.
 */
export async function openTool({ url, key }, era, tool, { desktop = false } = {}) {
  const capabilities = desktop ? DESKTOP : {};
  const shared = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  if (key) shared.authorization = `Bearer ${key}`;
  let envelope = '';
  if (era === 'modern') {
    Object.assign(shared, { 'mcp-protocol-version': VERSIONS.modern, 'mcp-method': 'tools/call' });
    envelope = JSON.stringify({
      'io.modelcontextprotocol/protocolVersion': VERSIONS.modern,
      'io.modelcontextprotocol/clientCapabilities': capabilities,
      'io.modelcontextprotocol/clientInfo': CLIENT,
    }).slice(1, -1);
  } else {
    const params = { protocolVersion: VERSIONS.legacy, capabilities, clientInfo: CLIENT };
    const session = (await post(url, shared, { id: 0, method: 'initialize', params })).headers.get('mcp-session-id');
    Object.assign(shared, { 'mcp-protocol-version': VERSIONS.legacy }, session && { 'mcp-session-id': session });
    await post(url, shared, { method: 'notifications/initialized' });
  }
  const meta = (id) => {
    if (desktop) return `,"_meta":{"progressToken":${id}${envelope && `,${envelope}`}}`;
    return envelope && `,"_meta":{${envelope}}`;
  };
  const withTool = (name) => ({
    url,
    headers: era === 'modern' ? { ...shared, 'mcp-name': name } : shared,
    body: (id, args) =>
      `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"${name}","arguments":${args}${meta(id)}}}`,
    withTool,
  });
  return withTool(tool);
}

/** The result in a JSON or event-stream reply, as text. It throws unless the call succeeded. */
export function resultText(reply, id) {
  const json = reply[0] === '{' ? reply : [...reply.matchAll(/^data: ?(\{.*)$/gm)].at(-1)?.[1];
  const message = JSON.parse(json ?? 'null');
  if (message?.id !== id || !message.result?.content || message.result.isError) {
    throw new Error(`Call ${id} failed: ${reply.slice(0, 400)}`);
  }
  const { content } = message.result;
  // Toolbox gives each row an item of its own.
  return content.length === 1 ? (content[0].text ?? '') : content.map(({ text }) => text).join('\n');
}

/** One call, with its arguments as JSON text. */
export async function callOnce({ url, headers, body }, args) {
  const response = await fetch(url, { method: 'POST', headers, body: body(1, args) });
  return resultText(await response.text(), 1);
}
