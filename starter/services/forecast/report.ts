import type { Language, Weather } from './weather.ts';

const WORDS = {
  en: {
    comma: ', ',
    colon: ': ',
    now: 'Now',
    days: ['Today', 'Tomorrow'],
    feelsLike: 'feels like',
    humidity: 'humidity',
    wind: 'wind',
    low: 'low',
    high: 'high',
    rainChance: 'chance of precipitation',
    credit: 'Weather data by ',
  },
  zh: {
    comma: '，',
    colon: '：',
    now: '现在',
    days: ['今天', '明天', '后天'],
    feelsLike: '体感',
    humidity: '湿度',
    wind: '风速',
    low: '最低',
    high: '最高',
    rainChance: '降水概率',
    credit: '天气数据来自 ',
  },
};

export function describe({ place, now, days, credit }: Weather, language: Language): string {
  const words = WORDS[language];
  const reading = (label: string, value: number | undefined, unit: string): string =>
    typeof value === 'number' ? `${label} ${value}${unit}`.trim() : '';
  const list = (parts: (string | undefined)[]): string => [...new Set(parts)].filter(Boolean).join(words.comma);
  const lines = days.map(({ date, condition, low, high, rainChance }, index) => {
    const readings = [
      condition,
      reading(words.low, low, ' °C'),
      reading(words.high, high, ' °C'),
      reading(words.rainChance, rainChance, '%'),
    ];
    return `${words.days[index] ?? ''} ${date}`.trim() + words.colon + list(readings);
  });
  if (now) {
    const readings = [
      now.condition,
      reading('', now.temperature, ' °C'),
      reading(words.feelsLike, now.feelsLike, ' °C'),
      reading(words.humidity, now.humidity, '%'),
      reading(words.wind, now.wind, ' km/h'),
    ];
    lines.unshift(words.now + words.colon + list(readings));
  }
  return [list(place), ...lines, words.credit + credit].join('\n');
}

export function notFound(city: string, language: Language): string {
  return language === 'zh'
    ? `没有找到“${city}”。请检查名称，或改用附近较大的城市。`
    : `No place called "${city}" was found. Check the spelling, or try a larger city nearby.`;
}
