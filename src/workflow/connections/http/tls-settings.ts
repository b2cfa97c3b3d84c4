import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { messageOf, PatchbayError } from '../../../base/errors.ts';
import type { ConnectionSurroundings } from '../connection.ts';
import type { HttpSettings } from './settings.ts';

const PEM_START = '-----BEGIN ';

/** PEM text. */
export interface Tls {
  ca?: string;
  cert?: string;
  key?: string;
}

export function readTls(
  { ca, clientCertificate }: Pick<HttpSettings, 'ca' | 'clientCertificate'>,
  { name, workspaceDir }: ConnectionSurroundings,
): Tls {
  const read = (setting: string, source: string | undefined): string | undefined => {
    if (!source || source.includes(PEM_START)) return source || undefined;
    try {
      const pem = readFileSync(resolve(workspaceDir, source), 'utf8');
      if (!pem.includes(PEM_START)) throw new Error(`${source} is not in PEM form`);
      return pem;
    } catch (cause) {
      const fault = `"${setting}" of connection "${name}" cannot be read (${messageOf(cause)}).`;
      throw new PatchbayError('invalid_definition', `${fault} Give a PEM file; paths start at the workspace.`);
    }
  };
  return { ca: read('ca', ca), cert: read('cert', clientCertificate?.cert), key: read('key', clientCertificate?.key) };
}
