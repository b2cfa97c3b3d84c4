const VERSIONS = { modern: '2026-07-28', legacy: '2025-06-18' };
const CLIENT = { name: 'bench', version: '1.0.0' };
const ENVELOPE = JSON.stringify({
  'io.modelcontextprotocol/protocolVersion': VERSIONS.modern,
  'io.modelcontextprotocol/clientCapabilities': {},
  'io.modelcontextprotocol/clientInfo': CLIENT,
});

export const ERAS = Object.keys(VERSIONS);

async function post(url, headers, message) {
  const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify({ jsonrpc: '2.0', ...message }) });
  const text = await response.text();
  if (!response.ok) throw new Error(`${url} answered ${message.method} with ${response.status}: ${text}`);
  return response;
}

/** Opens the conversation as a client of that era would, and gives what is needed to call one tool. */
export async function openTool({ url, key }, era, tool) {
  const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  if (key) headers.authorization = `Bearer ${key}`;
  if (era === 'modern') {
    Object.assign(headers, { 'mcp-protocol-version': VERSIONS.modern, 'mcp-method': 'tools/call', 'mcp-name': tool });
  } else {
    const params = { protocolVersion: VERSIONS.legacy, capabilities: {}, clientInfo: CLIENT };
    const session = (await post(url, headers, { id: 0, method: 'initialize', params })).headers.get('mcp-session-id');
    Object.assign(headers, { 'mcp-protocol-version': VERSIONS.legacy }, session && { 'mcp-session-id': session });
    await post(url, headers, { method: 'notifications/initialized' });
  }
  const meta = era === 'modern' ? `,"_meta":${ENVELOPE}` : '';
  const body = (id, args) =>
    `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"${tool}","arguments":${args}${meta}}}`;
  return { url, headers, body };
}

/** The result in a JSON or event-stream reply, as text. It throws unless the call succeeded. */
export function resultText(reply, id) {
  const message = JSON.parse(reply[0] === '{' ? reply : (/^data: ?(\{.*)$/m.exec(reply)?.[1] ?? 'null'));
  if (message?.id !== id || !message.result?.content || message.result.isError) {
    throw new Error(`Call ${id} failed: ${reply.slice(0, 400)}`);
  }
  return message.result.content[0]?.text ?? '';
}

/** One call, with its arguments as JSON text. */
export async function callOnce({ url, headers, body }, args) {
  const response = await fetch(url, { method: 'POST', headers, body: body(1, args) });
  return resultText(await response.text(), 1);
}
