import { isIP } from 'node:net';
import { Agent, fetch, type RequestInit } from 'undici';
import {
  blockedAddress,
  hostOf,
  isPrivateAddress,
  lookupPublicOnly,
} from '../../workflow/connections/http/private-address.ts';

const publicOnly = new Agent({ connect: { lookup: lookupPublicOnly } });

/** For addresses that a stranger names, such as a client's metadata: no socket is opened to a private one. */
export async function fetchIfPublic(address: string | URL | Request, options?: object): Promise<Response> {
  const host = hostOf(String(address));
  if (isIP(host) && isPrivateAddress(host)) throw blockedAddress(host);
  const guarded: RequestInit = { ...options, redirect: 'manual', dispatcher: publicOnly };
  return (await fetch(String(address), guarded)) as unknown as Response;
}
