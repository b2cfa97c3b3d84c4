import type { ServerContext } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { isPlainObject, type PlainObject } from '../../base/plain-object.ts';
import type { Peer } from '../../calls/call.ts';
import { type Capabilities, capabilitiesIn, LOG_LEVELS, type LogLevel } from '../../workflow/engine/client-requests.ts';
import { followsTasks, META, PATIENCE_MS } from './protocol.ts';

/** A question expires by its own rule, so the SDK's timer must never be the first. */
const NO_TIMEOUT = 2 ** 31 - 1;

/** What a legacy client has said in earlier requests. A modern one says it all in each. */
export interface LegacyClient {
  capabilities: Capabilities | undefined;
  logLevel: LogLevel | undefined;
}

/** The way back to the client of one request. */
export function peerOf({ mcpReq }: ServerContext, legacy: LegacyClient | undefined): Peer {
  const envelope = (mcpReq.envelope ?? {}) as PlainObject;
  const declared = envelope[META.capabilities];
  const peer: Peer = {
    capabilities: legacy ? legacy.capabilities : capabilitiesIn(declared),
    tasks: followsTasks(declared),
    patienceMs: PATIENCE_MS,
  };
  // A client that has gone cannot be told; the run goes on or is cancelled by its own rules.
  const notify = (method: string, params: object): void =>
    void mcpReq.notify({ method, params: { ...params } }).catch(() => {});

  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken !== undefined) {
    peer.timesOut = true;
    peer.progress = (progress) => notify('notifications/progress', { ...progress, progressToken });
  }
  const least = LOG_LEVELS.indexOf((legacy ? legacy.logLevel : envelope[META.logLevel]) as LogLevel);
  if (least >= 0)
    peer.log = (entry) => LOG_LEVELS.indexOf(entry.level) >= least && notify('notifications/message', entry);
  // The result is checked where answers from every way in are, so that an unfit one is asked for again.
  if (legacy) peer.ask = (request, signal) => mcpReq.send(request, z.looseObject({}), { signal, timeout: NO_TIMEOUT });
  else if (isPlainObject(mcpReq.inputResponses)) peer.answers = mcpReq.inputResponses;
  return peer;
}
