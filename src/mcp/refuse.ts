import { ProtocolError } from '@modelcontextprotocol/server';
import { PatchbayError } from '../base/errors.ts';
import type { PlainObject } from '../base/plain-object.ts';
import { rpcCode, rpcData } from './wire.ts';

/** Throws an error so that the SDK sends it with its JSON-RPC code. */
export function refuse(error: unknown, data?: PlainObject): never {
  if (!(error instanceof PatchbayError)) throw error;
  throw new ProtocolError(
    rpcCode(error),
    error.message,
    error.code === 'missing_capability' || !data ? rpcData(error) : data,
  );
}
