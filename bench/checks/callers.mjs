import { openTool } from '../harness/mcp-request.mjs';
import { alternate, finding } from '../harness/measure.mjs';
import { checkRecords, createWorkspace, patchbay, startPatchbay } from '../harness/patchbay.mjs';
import { startPeer } from '../harness/peers.mjs';
import { serverFile, WORKLOADS } from '../harness/workloads.mjs';

const CALLERS = 16;

/** echo from many keys at once, whose records have less in common than one caller's. */
export async function callers(bench) {
  const workspace = createWorkspace({ bench: serverFile('workloads') });
  const keys = Array.from({ length: CALLERS }, (_, n) => patchbay('keys', 'create', `c${n}`, '--dir', workspace.dir));
  const server = await startPatchbay(workspace, bench);
  const tools = await Promise.all(keys.map((key) => openTool({ ...server, key }, 'modern', 'echo')));
  const peer = await openTool(await startPeer('mcp-lite', bench), 'legacy', 'echo');
  const [many, one, lite] = await alternate([tools, tools[0], peer], WORKLOADS.echo, bench);
  await server.stop();
  checkRecords(workspace, many.calls + one.calls);
  return [
    finding(`calls from ${CALLERS} keys / from one`, many.perSecond / one.perSecond, 'x'),
    finding(`calls from ${CALLERS} keys / mcp-lite`, many.perSecond / lite.perSecond, 'x'),
  ];
}
