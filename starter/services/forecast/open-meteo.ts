// Weather data by Open-Meteo.com (CC BY 4.0); place names from GeoNames.
import { get, isChinese, type Language, type Source } from './weather.ts';

const FORECAST = process.env.OPEN_METEO_URL || 'https://api.open-meteo.com';
const GEOCODING = process.env.OPEN_METEO_GEOCODING_URL || 'https://geocoding-api.open-meteo.com';

/** WMO weather codes. */
const CONDITIONS: [codes: number[], en: string, zh: string][] = [
  [[0], 'clear', '晴'],
  [[1], 'mostly clear', '少云'],
  [[2], 'partly cloudy', '多云'],
  [[3], 'overcast', '阴'],
  [[45, 48], 'fog', '雾'],
  [[51, 53, 55], 'drizzle', '毛毛雨'],
  [[56, 57, 66, 67], 'freezing rain', '冻雨'],
  [[61], 'light rain', '小雨'],
  [[63], 'rain', '中雨'],
  [[65], 'heavy rain', '大雨'],
  [[71, 77], 'light snow', '小雪'],
  [[73], 'snow', '中雪'],
  [[75], 'heavy snow', '大雪'],
  [[80, 81, 82], 'showers', '阵雨'],
  [[85, 86], 'snow showers', '阵雪'],
  [[95], 'thunderstorm', '雷阵雨'],
  [[96, 99], 'thunderstorm with hail', '雷阵雨伴有冰雹'],
];

interface Place {
  name: string;
  admin1?: string;
  country?: string;
  latitude: number;
  longitude: number;
  population?: number;
}

interface Forecast {
  current?: Record<string, number>;
  daily?: { time: string[] } & Partial<Record<(typeof DAILY)[number], number[]>>;
}

const CURRENT = ['weather_code', 'temperature_2m', 'apparent_temperature', 'relative_humidity_2m', 'wind_speed_10m'];
const DAILY = ['weather_code', 'temperature_2m_min', 'temperature_2m_max', 'precipitation_probability_max'] as const;

export const openMeteo: Source = async ({ city, language, days, withNow }) => {
  const place = await findPlace(city);
  if (!place) return undefined;
  const { current, daily } = await ask<Forecast>(FORECAST, '/v1/forecast', {
    latitude: String(place.latitude),
    longitude: String(place.longitude),
    timezone: 'auto',
    forecast_days: String(days),
    daily: DAILY.join(),
    ...(withNow && { current: CURRENT.join() }),
  });
  return {
    place: [place.name, place.admin1, place.country],
    now: current && {
      condition: conditionOf(current.weather_code, language),
      temperature: current.temperature_2m,
      feelsLike: current.apparent_temperature,
      humidity: current.relative_humidity_2m,
      wind: current.wind_speed_10m,
    },
    days: (daily?.time ?? []).map((date, day) => ({
      date,
      condition: conditionOf(daily?.weather_code?.[day], language),
      low: daily?.temperature_2m_min?.[day],
      high: daily?.temperature_2m_max?.[day],
      rainChance: daily?.precipitation_probability_max?.[day],
    })),
    credit: 'Open-Meteo.com (https://open-meteo.com)',
  };
};

/** A Chinese city may be stored with or without 市, and share its name with a village: the largest place is meant. */
async function findPlace(city: string): Promise<Place | undefined> {
  const search = async (name: string, language: Language): Promise<Place[]> =>
    (await ask<{ results?: Place[] }>(GEOCODING, '/v1/search', { name, language })).results ?? [];
  if (!isChinese(city)) return (await search(city, 'en'))[0];
  const bare = city.replace(/市$/, '');
  const found = await Promise.all([search(bare, 'zh'), search(`${bare}市`, 'zh')]);
  return found.flat().sort((a, b) => (b.population ?? 0) - (a.population ?? 0))[0];
}

function conditionOf(code: number | undefined, language: Language): string | undefined {
  return CONDITIONS.find(([codes]) => codes.includes(code ?? -1))?.[language === 'zh' ? 2 : 1];
}

async function ask<Reply>(base: string, path: string, query: Record<string, string>): Promise<Reply> {
  const response = await get(base.replace(/\/+$/, '') + path, query);
  if (response.ok) return (await response.json()) as Reply;
  const { reason = '' } = (await response.json().catch(() => ({}))) as { reason?: string };
  throw new Error(`Open-Meteo answered ${response.status}. ${reason}`.trimEnd());
}
