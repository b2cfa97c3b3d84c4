import { ProtocolError, ResourceNotFoundError } from '@modelcontextprotocol/server';
import { PatchbayError } from '../../base/errors.ts';
import { rpcErrorOf } from './protocol.ts';

/** Throws an error so that the SDK sends it with its JSON-RPC code. `uri` is the resource that was asked for, if any. */
export function refuse(error: unknown, uri?: string): never {
  if (!(error instanceof PatchbayError)) throw error;
  if (uri !== undefined && error.code === 'not_found') throw new ResourceNotFoundError(uri, error.message);
  const { code, message, data } = rpcErrorOf(error);
  throw new ProtocolError(code, message, data);
}
