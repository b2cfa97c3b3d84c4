// QWeather (和风天气) asks that its name and a link are shown beside its data.
import { CREDENTIAL_VARIABLES, credentialHeader } from './qweather-credential.ts';
import { get, type Source } from './weather.ts';

const { QWEATHER_HOST: HOST = '' } = process.env;

const REMEDIES: Record<number, string> = {
  401: `Check ${CREDENTIAL_VARIABLES} in .env.`,
  403: "Check QWEATHER_HOST in .env, and the account's credit.",
};

type Measure = { value: number };
type Condition = { text: string };

interface Place {
  name: string;
  adm1?: string;
  country?: string;
  lat: string;
  lon: string;
}

interface Current {
  condition?: Condition;
  temperature?: Measure;
  feelsLike?: Measure;
  humidity?: number;
  wind?: { speed?: Measure };
}

interface Day {
  forecastStartTime: string;
  temperatureMin?: Measure;
  temperatureMax?: Measure;
  daytime?: { condition?: Condition; precipitation?: { probability?: number } };
}

export const qweather: Source = async ({ city, language: lang, days, withNow }) => {
  if (!HOST) throw new Error("QWEATHER_HOST is not set. Add your account's API host to .env, beside the key.");
  const found = await ask<{ location?: Place[] }>('/geo/v2/city/lookup', { location: city, number: '1', lang });
  const place = found?.location?.[0];
  if (!place) return undefined;
  const at = `${Number(place.lat).toFixed(2)}/${Number(place.lon).toFixed(2)}`;
  const [now, daily] = await Promise.all([
    withNow ? ask<Current>(`/weather/v1/current/${at}`, { lang }) : undefined,
    // Without localTime a day in China would begin on the day before.
    ask<{ days: Day[] }>(`/weather/v1/daily/${at}`, { lang, days: String(days), localTime: 'true' }),
  ]);
  return {
    place: [place.name, place.adm1, place.country],
    now: now && {
      condition: now.condition?.text,
      temperature: now.temperature?.value,
      feelsLike: now.feelsLike?.value,
      humidity: times(100, now.humidity),
      wind: times(3.6, now.wind?.speed?.value),
    },
    days: (daily?.days ?? []).map((day) => ({
      date: day.forecastStartTime.slice(0, 10),
      condition: day.daytime?.condition?.text,
      low: day.temperatureMin?.value,
      high: day.temperatureMax?.value,
      rainChance: times(100, day.daytime?.precipitation?.probability),
    })),
    credit: `${lang === 'zh' ? '和风天气 ' : ''}QWeather (https://www.qweather.com)`,
  };
};

const times = (factor: number, value: number | undefined): number | undefined => value && Math.round(value * factor);

/** Gives `undefined` for an unknown place, which the lookup reports as a bad request. */
async function ask<Reply>(path: string, query: Record<string, string>): Promise<Reply | undefined> {
  const { origin } = new URL(HOST.includes('://') ? HOST : `https://${HOST}`);
  const response = await get(origin + path, query, credentialHeader());
  if (response.ok) return (await response.json()) as Reply;
  const { error } = (await response.json().catch(() => ({}))) as { error?: { title?: string; detail?: string } };
  if (response.status === 400 && 'location' in query) return undefined;
  const parts = [`QWeather answered ${response.status}.`, error?.detail ?? error?.title, REMEDIES[response.status]];
  throw new Error(parts.filter(Boolean).join(' '));
}
