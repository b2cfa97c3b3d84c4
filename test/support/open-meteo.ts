import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

// Invented readings. Smaller places come first where the real service has been seen to rank them so.
const PLACES = [
  { en: ['New York', 'New York', 'United States'], at: [40.71, -74.01], population: 8_800_000, celsius: 3.5 },
  { en: ['Beijing', 'Chongqing', 'China'], zh: ['北京', '重庆市', '中国'], at: [30.73, 108.67], celsius: 9 },
  { zh: ['北京市', '北京市', '中国'], at: [39.91, 116.4], population: 21_000_000, celsius: -1.4 },
  { zh: ['上海', '上海市', '中国'], at: [31.22, 121.46], population: 24_000_000, celsius: 0 },
  { en: ['Bir Tawil'], at: [21.87, 33.74], celsius: 28 },
];

const DAILY: Record<string, (day: number, celsius: number) => unknown> = {
  time: (day) => `2027-01-${String(day + 2).padStart(2, '0')}`,
  weather_code: (day) => [0, 71, 3][day % 3],
  temperature_2m_min: (day, celsius) => Number((celsius - 4 + day).toFixed(1)),
  temperature_2m_max: (day, celsius) => Number((celsius + 4 + day).toFixed(1)),
  precipitation_probability_max: (day) => (day === 1 ? 60 : 0),
};

type Reply = [status: number, body: unknown];
const refuse = (reason: string): Reply => [400, { error: true, reason }];

function search(query: URLSearchParams): Reply {
  const typed = query.get('name')?.toLowerCase();
  if (typed === undefined) return refuse('Parameter name is required');
  const count = Number(query.get('count') ?? 10);
  if (!(count >= 1 && count <= 100)) return refuse('Parameter count must be between 1 and 100');
  const matches = (name: string) => (typed.length === 2 ? name === typed : typed.length > 2 && name.startsWith(typed));
  const results = PLACES.flatMap((place) => {
    const [name, admin1, country] = (query.get('language') === 'zh' ? place.zh : place.en) ?? [];
    if (!name || !matches(name.toLowerCase())) return [];
    return { name, admin1, country, latitude: place.at[0], longitude: place.at[1], population: place.population };
  });
  return [200, { results: results.length > 0 ? results.slice(0, count) : undefined, generationtime_ms: 0.3 }];
}

function forecast(query: URLSearchParams): Reply {
  const at = [query.get('latitude'), query.get('longitude')].join();
  const place = PLACES.find((candidate) => candidate.at.join() === at);
  if (!place) return refuse(`The mock has no readings for ${at}`);
  if (query.has('daily') && !query.has('timezone')) return refuse('Timezone is required');
  const days = Number(query.get('forecast_days') ?? 7);
  if (!(days >= 0 && days <= 16)) return refuse('Forecast days is invalid. Allowed range 0 to 16.');
  const series = ['time', ...(query.get('daily')?.split(',') ?? [])];
  const unknown = series.find((name) => !Object.hasOwn(DAILY, name));
  if (unknown) return refuse(`The mock has no daily readings of ${unknown}`);
  const readings = (name: string) => Array.from({ length: days }, (_, day) => DAILY[name]?.(day, place.celsius));
  const daily = query.has('daily') ? Object.fromEntries(series.map((name) => [name, readings(name)])) : undefined;
  const reply = { latitude: place.at[0], longitude: place.at[1], daily };
  if (!query.get('current')?.split(',').includes('temperature_2m')) return [200, reply];
  const current = { time: '2027-01-02T09:00', interval: 900, temperature_2m: place.celsius };
  return [200, { ...reply, current_units: { temperature_2m: '°C' }, current }];
}

/** Open-Meteo's geocoding and forecast services on one local port. `env` points the starter at it. */
export async function startOpenMeteo() {
  const requests: URL[] = [];
  const server = createServer((request, response) => {
    const url = new URL(request.url ?? '/', 'http://localhost');
    requests.push(url);
    const answer = { '/v1/search': search, '/v1/forecast': forecast }[url.pathname];
    const [status, body] = answer?.(url.searchParams) ?? [404, { error: true, reason: 'Not Found' }];
    response.writeHead(status, { 'content-type': 'application/json; charset=utf-8' }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url,
    env: { OPEN_METEO_URL: url, OPEN_METEO_GEOCODING_URL: url },
    requests,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
