import { type CallToolResult, ProtocolError, ProtocolErrorCode, Server, type Tool } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { openMeteo } from './open-meteo.ts';
import { qweather } from './qweather.ts';
import { hasCredential } from './qweather-credential.ts';
import { describe, notFound } from './report.ts';
import { isChinese, type Language } from './weather.ts';

const source = hasCredential ? qweather : openMeteo;

const city = { type: 'string', pattern: '\\S', description: 'The city, in Chinese or English: 北京, New York.' };
const language = { type: 'string', enum: ['zh', 'en'], description: "The answer's language. By default the city's." };
const days = { type: 'integer', minimum: 1, maximum: 10, description: 'How many days, counting today. By default 3.' };
const annotations = { readOnlyHint: true, openWorldHint: true };

const tools: Tool[] = [
  {
    name: 'weather_today',
    title: "Today's weather",
    description: "The weather in a city now, with today's high and low. 查询城市今天的天气。",
    inputSchema: { type: 'object', properties: { city, language }, required: ['city'] },
    annotations,
  },
  {
    name: 'weather_forecast',
    title: 'Weather forecast',
    description:
      'The forecast for a city by day: today, tomorrow and up to ten days. 查询城市明天及未来几天的天气预报。',
    inputSchema: { type: 'object', properties: { city, days, language }, required: ['city'] },
    annotations,
  },
];

async function callTool(name: string, args: Record<string, unknown>): Promise<CallToolResult> {
  if (!tools.some((tool) => tool.name === name))
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, `Unknown tool "${name}".`);
  const city = String(args.city).trim();
  const language = (args.language ?? (isChinese(city) ? 'zh' : 'en')) as Language;
  const today = name === 'weather_today';
  try {
    const weather = await source({ city, language, withNow: today, days: today ? 1 : Number(args.days ?? 3) });
    const text = weather ? describe(weather, language) : notFound(city, language);
    return { content: [{ type: 'text', text }], isError: !weather };
  } catch (error) {
    return { content: [{ type: 'text', text: (error as Error).message }], isError: true };
  }
}

serveStdio(() => {
  const server = new Server({ name: 'forecast', version: '1.0.0' }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', () => ({ tools }));
  server.setRequestHandler('tools/call', ({ params }) => callTool(params.name, params.arguments ?? {}));
  return server;
});
