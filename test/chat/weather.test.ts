import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { latestResults, startModel } from '../support/model.ts';
import { startQWeather } from '../support/qweather.ts';
import { bearer, post, runCli, serveWorkspace } from '../support/serve.ts';
import { makeWorkspace } from '../support/workspace.ts';

/** It knows the city only from the conversation's first message, and the weather only from the tool. */
function forecaster(request) {
  const [result] = latestResults(request);
  if (result) return { reasoning: '工具给出了结果。', text: result };
  const questions = request.messages.filter(({ role }) => role === 'user').map(({ text }) => text);
  const city = /^(.+)今天/.exec(questions[0])?.[1];
  const call = questions.at(-1).includes('明天')
    ? ['forecast__weather_forecast', { city, days: 2 }]
    : ['forecast__weather_today', { city }];
  return { reasoning: `需要查询${city}的天气。`, calls: [call] };
}

test("a question about today's weather reaches the starter's stdio service, and one about tomorrow keeps the city", async () => {
  const dir = join(makeWorkspace(), 'starter');
  expect((await runCli(['init', dir])).code).toBe(0);
  const weather = await startQWeather();
  onTestFinished(() => weather.close());
  const model = await startModel(forecaster);
  const { url, key, runtime } = await serveWorkspace(dir, { env: { ...weather.env, ...model.env } });
  const chat = async (body) => (await post(`${url}/api/chat`, body, bearer(key))).body;

  const { conversation, text, calls } = await chat({ message: '北京今天天气如何？' });
  expect(text).toMatch(/北京.*现在：少云，1.4 °C/s);
  expect(await runtime.store.runs.get(calls[0].run)).toMatchObject({ server: 'forecast', status: 'ok', conversation });
  expect((await chat({ conversation, message: '那明天呢？' })).text).toMatch(/北京.*明天 2027-01-03：小雪/s);
});
