import { expect, test } from 'vitest';
import { type Language, languageOf } from './languages.ts';
import { termsOf } from './terms.ts';
import { wordsOf } from './words.ts';

test.each<[Language, string, string]>([
  ['english', 'Refunds', 'refunded'],
  ['german', 'Häuser', 'Haus'],
  ['spanish', 'jugadores', 'jugador'],
  ['turkish', 'İzinleri', 'izinler'],
  ['romanian', 'jucătorilor', 'jucătorii'],
  ['english', 'игроками', 'игроки'],
  ['english', 'ΠΑΙΚΤΕΣ', 'παικτών'],
  ['english', 'والمدرسة', 'مَدْرَسَة'],
  ['english', 'लड़कों', 'लड़का'],
  ['english', 'ＡＰＩ ٤٠١', 'api 401'],
])('in a text in %s, %s matches %s', (language, one, other) => {
  const { words } = termsOf(one, language);
  expect(words).not.toEqual([]);
  expect(words).toEqual(termsOf(other, language).words);
});

test('splits identifiers and scripts without spaces, and keeps codes whole too', () => {
  expect(wordsOf('getHTTPStatus user_id')).toEqual(['get', 'http', 'status', 'user', 'id']);
  expect(wordsOf('申请年假VPN')).toContain('申请');
  expect(wordsOf('พนักงานทำงาน')).toEqual(['พนักงาน', 'ทำงาน']);
  expect(termsOf('See ERR-4012.').codes).toEqual(['err4012']);
});

test.each([
  ['german', 'Der Antrag ist vor dem Urlaub bei der Leitung zu stellen, und sie antwortet in einer Woche.'],
  ['spanish', 'La solicitud se entrega antes de las vacaciones y el jefe responde en una semana.'],
  ['russian', 'Заявление на отпуск подают не позже чем за неделю, и его подписывает начальник.'],
  ['english', 'VPN'],
])('tells %s from its commonest words', (language, text) => {
  expect(languageOf(wordsOf(text))).toBe(language);
});
