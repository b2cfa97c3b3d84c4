import { expect, test } from 'vitest';
import { looksSecret } from './secret-columns.ts';

const secret = (names, facts = {}) =>
  names.split(/\s+/).filter((name) => looksSecret({ table: 'users', name, holds: 'text', ...facts }));

test('names of credentials and identity numbers look secret, however they are written', () => {
  const names = `password_hash PasswordHash passwd pwd encrypted_password user_pass hashed_pw salt ssn SSN customer_ssn
    social_security_number api_token accessToken refresh_token token token_hash api_key apikey APIKey client_secret
    secret_key private_key otp_secret totp_seed recovery_codes cvv card_number national_id password2 contraseña 密码
    身份证号 пароль`;
  expect(secret(names)).toEqual(names.split(/\s+/));
});

test('ordinary names do not', () => {
  const names = `token_count total_tokens tokens token_type token_id api_key_id api_key_name password_changed_at
    has_password secretary passenger boarding_pass compass key sort_key keywords hash commit_hash author pinned
    pin_code shipping tokenizer salty value code email credit_card_id 密码修改时间`;
  expect(secret(names)).toEqual([]);
});

test("the column's type and its table count", () => {
  expect(secret('ssn pin salt token input_token', { holds: 'number' })).toEqual(['ssn', 'pin']);
  expect(secret('secret password_reset', { holds: 'label' })).toEqual([]);
  expect(secret('key hash name', { table: 'api_keys' })).toEqual(['key', 'hash']);
});
