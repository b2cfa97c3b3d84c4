import { isPlainObject, type PlainObject } from '../../base/exact-json.ts';
import type { Peer } from '../../calls/call.ts';
import { type Capabilities, capabilitiesIn, LOG_LEVELS, type LogLevel } from '../../workflow/engine/client-requests.ts';
import { followsTasks, META, PATIENCE_MS } from './protocol.ts';

/** What a legacy client has said in earlier requests, and how it is asked. A modern one says it all in each. */
export interface LegacyClient {
  capabilities: Capabilities | undefined;
  logLevel: LogLevel | undefined;
  ask: NonNullable<Peer['ask']>;
}

/** One request, on either route. */
export interface PeerRequest {
  /** The protocol's own keys of `_meta`. */
  envelope: PlainObject;
  progressToken: unknown;
  inputResponses?: unknown;
  notify(method: string, params: PlainObject): void;
}

/** The way back to the client of one request. */
export function peerOf(request: PeerRequest, legacy: LegacyClient | undefined): Peer {
  const { envelope, progressToken, inputResponses, notify } = request;
  const declared = envelope[META.capabilities];
  const peer: Peer = {
    capabilities: legacy ? legacy.capabilities : capabilitiesIn(declared),
    tasks: followsTasks(declared),
    patienceMs: PATIENCE_MS,
  };
  if (progressToken !== undefined) {
    peer.timesOut = true;
    peer.progress = (progress) => notify('notifications/progress', { ...progress, progressToken });
  }
  const least = LOG_LEVELS.indexOf((legacy ? legacy.logLevel : envelope[META.logLevel]) as LogLevel);
  if (least >= 0)
    peer.log = (entry) => LOG_LEVELS.indexOf(entry.level) >= least && notify('notifications/message', { ...entry });
  if (legacy) peer.ask = legacy.ask;
  else if (isPlainObject(inputResponses)) peer.answers = inputResponses;
  return peer;
}
