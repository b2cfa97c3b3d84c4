import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { gzipSync } from 'node:zlib';
import { jwtVerify } from 'jose';

// The readings are invented.
const KEY = 'qweather-test-key';
const JWT = { project: 'PROJECT123', credential: 'CRED456789', ...generateKeyPairSync('ed25519') };
const BEIJING = {
  zh: { name: '北京', adm1: '北京市', country: '中国', conditions: ['少云', '小雪', '晴'] },
  en: { name: 'Beijing', adm1: 'Beijing', country: 'China', conditions: ['Few Clouds', 'Light Snow', 'Sunny'] },
};
const celsius = (value) => ({ value, unit: '°C' });
const problem = (status, title, invalidParams) => [
  status,
  { error: { status, type: 'about:blank', title, invalidParams } },
];
const within = (text, least, most) => /^\d+$/.test(text) && Number(text) >= least && Number(text) <= most;

/** An Ed25519 token that names its credential and its project, has begun, and lasts a day at most. */
async function isValidToken(authorization) {
  const rules = { algorithms: ['EdDSA'], subject: JWT.project, requiredClaims: ['exp'], maxTokenAge: '24h' };
  const token = await jwtVerify(authorization.replace(/^Bearer /, ''), JWT.publicKey, rules).catch(() => undefined);
  return token?.protectedHeader.kid === JWT.credential && token.payload.exp - token.payload.iat <= 86_400;
}

async function answer({ pathname, searchParams: query }, { authorization, 'x-qw-api-key': key }, allowance) {
  const isKnown = authorization ? key === undefined && (await isValidToken(authorization)) : key === KEY;
  if (!isKnown) return problem(401, 'Unauthorized');
  if (key && allowance.keyRequests-- <= 0) return problem(429, 'Over Daily Limit');
  if (pathname.startsWith('/v7/')) return problem(403, 'Deprecated');
  const words = BEIJING[query.get('lang') ?? 'zh'];
  if (!words) return problem(400, 'Invalid Parameters', ['lang']);
  const { conditions, ...names } = words;
  if (pathname === '/geo/v2/city/lookup') {
    if (!query.get('location')) return problem(400, 'Missing Parameters', ['location']);
    if (!within(query.get('number') ?? '10', 1, 20)) return problem(400, 'Invalid Parameters', ['number']);
    if (!/^(北京市?|beijing)$/i.test(query.get('location'))) return problem(400, 'No Such Location');
    return [200, { code: '200', location: [{ ...names, id: '101010100', lat: '39.90499', lon: '116.40529' }] }];
  }
  if (pathname === '/weather/v1/current/39.90/116.41') {
    const readings = { temperature: celsius(1.4), feelsLike: celsius(-2), humidity: 0.31 };
    return [200, { ...readings, condition: { text: conditions[0] }, wind: { speed: { value: 3.2, unit: 'm/s' } } }];
  }
  if (pathname !== '/weather/v1/daily/39.90/116.41') return problem(404, 'Not Found');
  if (!within(query.get('days') ?? '7', 1, 10)) return problem(400, 'Invalid Parameters', ['days']);
  const date = (day) => `2027-01-${String(day).padStart(2, '0')}`;
  const days = Array.from({ length: Number(query.get('days') ?? 7) }, (_, day) => ({
    forecastStartTime: query.get('localTime') === 'true' ? `${date(day + 2)}T00:00+08:00` : `${date(day + 1)}T16:00Z`,
    temperatureMax: celsius(3 + day),
    temperatureMin: celsius(-7 + day),
    daytime: { condition: { text: conditions[day % 3] }, precipitation: { probability: day === 1 ? 0.6 : 0 } },
  }));
  return [200, { days }];
}

/**
 * QWeather's lookup and v1 weather, for Beijing. `env` points the starter at it with an API key, which is good for
 * `keyRequests` requests, and `jwtEnv` adds a JWT credential. Statuses in `failNext` come first.
 */
export async function startQWeather({ keyRequests = 100 } = {}) {
  const allowance = { keyRequests };
  const requests = [];
  const failNext = [];
  const server = createServer(async (request, response) => {
    const url = new URL(request.url, 'http://localhost');
    requests.push(url);
    const [status, body] =
      failNext.length > 0 ? problem(failNext.shift(), 'Refused') : await answer(url, request.headers, allowance);
    const type = status === 200 ? 'application/json' : 'application/problem+json';
    response
      .writeHead(status, { 'content-type': type, 'content-encoding': 'gzip' })
      .end(gzipSync(JSON.stringify(body)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    env: { QWEATHER_HOST: `http://127.0.0.1:${server.address().port}`, QWEATHER_API_KEY: KEY },
    jwtEnv: {
      QWEATHER_PROJECT_ID: JWT.project,
      QWEATHER_CREDENTIAL_ID: JWT.credential,
      QWEATHER_PRIVATE_KEY: JWT.privateKey.export({ type: 'pkcs8', format: 'pem' }),
    },
    requests,
    failNext,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
