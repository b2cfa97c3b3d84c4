import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { packageFile } from '../../src/base/paths.ts';
import { startOpenMeteo } from '../support/open-meteo.ts';
import { startQWeather } from '../support/qweather.ts';
import { makeWorkspace, openWorkspace } from '../support/workspace.ts';

async function openForecast(startMock, moreEnv = {}) {
  const mock = await startMock();
  onTestFinished(mock.close);
  const dir = makeWorkspace();
  for (const path of ['servers/forecast.yaml', 'services'])
    cpSync(packageFile(`starter/${path}`), join(dir, path), { recursive: true });
  const { call, runtime } = await openWorkspace(dir, { env: { ...mock.env, ...moreEnv } });
  const lines = async (tool, args) => (await call(`forecast/${tool}`, args)).text.split('\n');
  return { mock, call, lines, server: runtime.catalog.servers.get('forecast') };
}

describe('with a QWeather key', () => {
  test("gives today and the forecast in the city's language, or the one asked for, with credit", async () => {
    const { lines, server } = await openForecast(startQWeather);
    expect(await lines('weather_today', { city: '北京' })).toEqual([
      '北京，北京市，中国',
      '现在：少云，1.4 °C，体感 -2 °C，湿度 31%，风速 12 km/h',
      '今天 2027-01-02：少云，最低 -7 °C，最高 3 °C，降水概率 0%',
      '天气数据来自 和风天气 QWeather (https://www.qweather.com)',
    ]);
    expect(await lines('weather_forecast', { city: '北京', days: 2, language: 'en' })).toEqual([
      'Beijing, China',
      'Today 2027-01-02: Few Clouds, low -7 °C, high 3 °C, chance of precipitation 0%',
      'Tomorrow 2027-01-03: Light Snow, low -6 °C, high 4 °C, chance of precipitation 60%',
      'Weather data by QWeather (https://www.qweather.com)',
    ]);
    const tools = server.providers.flatMap((provider) => provider.tools);
    expect(tools.map(({ listing }) => listing.annotations.readOnlyHint)).toEqual([true, true]);
    expect(server.access).toBe('private');
  });

  test('asks again after 429, and never after a refusal', async () => {
    const { call, mock } = await openForecast(startQWeather);
    expect((await call('forecast/weather_today', { city: '不存在' })).text).toContain('没有找到“不存在”');
    mock.failNext.push(429, 401);
    const { text, status } = await call('forecast/weather_today', { city: 'Beijing' });
    expect({ text, status }).toEqual({ text: expect.stringContaining('Check QWEATHER_API_KEY'), status: 'error' });
    expect((await call('forecast/weather_forecast', { city: 'Beijing', days: 11 })).error.code).toBe(
      'invalid_arguments',
    );
    expect(mock.requests).toHaveLength(3);
  });

  test('says so when the host is not set', async () => {
    const { lines } = await openForecast(startQWeather, { QWEATHER_HOST: '' });
    expect((await lines('weather_today', { city: '北京' }))[0]).toContain('QWEATHER_HOST is not set');
  });
});

describe('with a QWeather JWT credential', () => {
  const openWithJwt = (change) =>
    openForecast(async () => {
      const mock = await startQWeather({ keyRequests: 0 });
      return { ...mock, env: { ...mock.env, ...mock.jwtEnv, ...change(mock.jwtEnv.QWEATHER_PRIVATE_KEY) } };
    });

  test.each([
    ['a whole PEM text, beside an API key that is used up', () => ({})],
    ['its long line alone', (pem) => ({ QWEATHER_PRIVATE_KEY: pem.split('\n')[1], QWEATHER_API_KEY: '' })],
    ['escaped line breaks', (pem) => ({ QWEATHER_PRIVATE_KEY: pem.replaceAll('\n', '\\n') })],
  ])('signs its requests, given %s', async (_form, change) => {
    const { lines } = await openWithJwt(change);
    expect((await lines('weather_today', { city: '北京' }))[1]).toContain('少云');
  });

  test.each([
    [{ QWEATHER_PROJECT_ID: '' }, 'also needs QWEATHER_PROJECT_ID'],
    [{ QWEATHER_PRIVATE_KEY: 'ed25519-private.pem' }, 'QWEATHER_PRIVATE_KEY is not an Ed25519 private key'],
    [{ QWEATHER_CREDENTIAL_ID: 'OTHER12345' }, 'answered 401. Unauthorized Check QWEATHER_PROJECT_ID'],
  ])('%j names what to correct', async (change, advice) => {
    const { lines } = await openWithJwt(() => change);
    expect((await lines('weather_today', { city: '北京' }))[0]).toContain(advice);
  });
});

test('without a key it asks Open-Meteo, and takes the capital over a village of the same name', async () => {
  const { lines } = await openForecast(startOpenMeteo);
  const today = await lines('weather_today', { city: '北京' });
  expect(today).toEqual([
    '北京市，中国',
    expect.stringMatching(/^现在：.*-1\.4 °C/),
    '今天 2027-01-02：晴，最低 -5.4 °C，最高 2.6 °C，降水概率 0%',
    '天气数据来自 Open-Meteo.com (https://open-meteo.com)',
  ]);
  const forecast = await lines('weather_forecast', { city: 'New York' });
  expect(forecast).toHaveLength(5);
  expect(forecast[2]).toBe('Tomorrow 2027-01-03: light snow, low 0.5 °C, high 8.5 °C, chance of precipitation 60%');
  expect(await lines('weather_today', { city: 'Atlantis' })).toEqual([expect.stringContaining('No place called')]);
});
