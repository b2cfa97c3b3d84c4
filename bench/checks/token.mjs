import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { openTool } from '../harness/mcp-request.mjs';
import { alternate, finding } from '../harness/measure.mjs';
import { createWorkspace, startPatchbay } from '../harness/patchbay.mjs';
import { serverFile, WORKLOADS } from '../harness/workloads.mjs';

/** echo with an identity provider's token, against the same server with a key. */
export async function token(bench) {
  const { publicKey, privateKey } = await generateKeyPair('RS256');
  const keys = JSON.stringify({ keys: [await exportJWK(publicKey)] });
  const provider = createServer((_request, response) =>
    response.setHeader('content-type', 'application/json').end(keys),
  );
  await once(provider.listen(0, '127.0.0.1'), 'listening');
  const issuer = `http://127.0.0.1:${provider.address().port}`;
  const claims = { iss: issuer, aud: 'bench', sub: 'ada', email: 'ada@example.com', scope: 'tools' };
  const jwt = await new SignJWT(claims)
    .setProtectedHeader({ alg: 'RS256', typ: 'at+jwt' })
    .setIssuedAt()
    .setExpirationTime('1h')
    .sign(privateKey);

  const workspace = createWorkspace({ bench: serverFile('workloads') });
  const settings = { signIn: { tokens: { issuer, jwksUri: issuer, audience: 'bench' } } };
  writeFileSync(join(workspace.dir, 'patchbay.yaml'), JSON.stringify(settings));
  const server = await startPatchbay(workspace, bench);
  const tools = [await openTool({ ...server, key: jwt }, 'modern', 'echo'), await openTool(server, 'modern', 'echo')];
  const [withToken, withKey] = await alternate(tools, WORKLOADS.echo, bench);
  await server.stop();
  provider.close();
  return [finding('calls with a token / with a key', withToken.perSecond / withKey.perSecond, 'x', { atLeast: 0.8 })];
}
