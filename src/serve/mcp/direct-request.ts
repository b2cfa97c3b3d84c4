import { LRUCache } from 'lru-cache';
import { isPlainObject, type PlainObject } from '../../base/plain-object.ts';
import type { ClientInfo } from '../../store/run-record.ts';
import { LOG_LEVELS, type LogLevel } from '../../workflow/engine/client-requests.ts';
import { type Exchange, sessionOf } from './exchange.ts';
import { ASSUMED_VERSION, clientInfo, LEGACY_VERSIONS, META, MODERN_VERSION } from './protocol.ts';
import type { Session } from './sessions.ts';

/** A `tools/call` or `tools/list` that is valid beyond doubt. */
export interface DirectRequest {
  id: string | number;
  /** `undefined` for `tools/list`. */
  name: string | undefined;
  args: PlainObject;
  modern: boolean;
  client: ClientInfo;
  session: Session | undefined;
  meta: PlainObject;
}

const isId = (value: unknown): value is string | number => typeof value === 'string' || Number.isSafeInteger(value);
const PLAIN_HEADER_VALUE = /^(?!=\?base64\?)[!-~]([ -~]*[!-~])?$/;

/** Anything unusual, valid or not, gives `undefined` and is left to the SDK. So nothing here reports an error. */
export function recognise(exchange: Exchange, body: unknown): DirectRequest | undefined {
  if (!isPlainObject(body) || body.jsonrpc !== '2.0' || !isId(body.id)) return undefined;
  for (const key in body)
    if (key !== 'jsonrpc' && key !== 'id' && key !== 'method' && key !== 'params') return undefined;
  const { id, method, params = {} } = body;
  const calling = method === 'tools/call';
  if ((!calling && method !== 'tools/list') || !isPlainObject(params)) return undefined;
  for (const key in params)
    if (key !== '_meta' && !(calling && (key === 'name' || key === 'arguments'))) return undefined;
  const { name, arguments: args = {}, _meta: meta = {} } = params;
  if ((calling && typeof name !== 'string') || !isPlainObject(args) || !isPlainObject(meta)) return undefined;
  if (meta.progressToken !== undefined && !isId(meta.progressToken)) return undefined;

  const { headers } = exchange.request;
  const version = headers['mcp-protocol-version'] as string | undefined;
  const modern = version === MODERN_VERSION;
  for (const key in meta) {
    const ofEnvelope =
      key === META.version ||
      key === META.capabilities ||
      key === META.clientInfo ||
      (key === META.logLevel && LOG_LEVELS.includes(meta[key] as LogLevel));
    if (ofEnvelope ? !modern : key.startsWith('io.modelcontextprotocol/')) return undefined;
  }
  if (modern) {
    if (meta[META.version] !== version || headers['mcp-method'] !== method) return undefined;
    if (calling && (headers['mcp-name'] !== name || !PLAIN_HEADER_VALUE.test(String(name)))) return undefined;
    if (!isUsualEnvelope(meta) && !validEnvelopes.get(envelopeKey(meta))) return undefined;
  } else if (version !== undefined && !LEGACY_VERSIONS.has(version)) return undefined;
  const session = modern ? undefined : sessionOf(exchange);
  const client = session?.client ?? clientInfo('http', version ?? ASSUMED_VERSION, meta[META.clientInfo]);
  return { id, name: name as string | undefined, args, modern, client, session, meta };
}

const CLIENT_TEXTS = new Set(['name', 'version', 'title', 'description', 'websiteUrl']);
const GROUPS = new Set(['elicitation', 'sampling', 'extensions', 'experimental']);

/** What nearly every modern client says of itself, which can be accepted without loading the SDK. */
function isUsualEnvelope({ [META.clientInfo]: client, [META.capabilities]: declared }: PlainObject): boolean {
  if (client !== undefined) {
    if (!isPlainObject(client) || client.name === undefined || client.version === undefined) return false;
    for (const key in client) if (!CLIENT_TEXTS.has(key) || typeof client[key] !== 'string') return false;
  }
  if (!isPlainObject(declared)) return false;
  for (const name in declared) {
    const group = declared[name];
    if (!isPlainObject(group) || (name !== 'roots' && !GROUPS.has(name))) return false;
    for (const key in group)
      if (name === 'roots' ? key !== 'listChanged' || typeof group[key] !== 'boolean' : !isEmptyObject(group[key]))
        return false;
  }
  return true;
}

const isEmptyObject = (value: unknown): boolean => isPlainObject(value) && Object.keys(value).length === 0;

/** The other envelopes that the SDK has found valid. Having it check one on every call would cost a fifth more. */
const validEnvelopes = new LRUCache<string, true>({ maxSize: 1_000_000, sizeCalculation: (_value, key) => key.length });

const envelopeKey = (envelope: PlainObject): string =>
  JSON.stringify({ capabilities: envelope[META.capabilities], client: envelope[META.clientInfo] });

export function noteValidEnvelope(envelope: PlainObject): void {
  validEnvelopes.set(envelopeKey(envelope), true);
}
