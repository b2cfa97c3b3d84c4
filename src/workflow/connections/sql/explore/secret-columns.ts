/** What is known of a column when its name is judged. */
export interface NamedColumn {
  table: string;
  name: string;
  holds?: 'text' | 'number' | 'label';
}

const words = (pattern: string): RegExp => new RegExp(`(^|_)(${pattern})(_|$)`);

/** These say "secret" in a column of numbers too. */
const NUMBERED = words(
  [
    'ssn|cvv2?|cvc2?|otp|pass_?code|pin(?!_?code)',
    'social_?security|national_?(id|insurance)|passport_?(no|num|number)|id_?card',
    '(card|cc)_?(no|num|number)|credit_?card',
  ].join('|'),
);

const WRITTEN = words(
  [
    '[a-z]*pass_?(word|wd|phrase)[a-z]*|pwd?|(user|db|smtp|admin|login)_?pass|^pass$|pass_?hash|salt',
    '[a-z]*secrets?(key)?|[a-z]*token(hash)?|(api|access|refresh|auth|oauth)_?tokens|jwt|bearer|credentials?',
    '(api|access|private|priv|signing|encryption|master|session|auth|activation|license|stream|ssh)_?keys?(hash)?',
    'key_?(hash|digest)|totp|(mfa|2fa)_?(key|seed)|mnemonic|seed_?phrase|security_?(answer|stamp)',
    '(recovery|backup|reset|verification|auth|authorization)_?codes?|connection_?string',
    'contrasena|senha|passwort|kennwort|mot_de_passe',
  ].join('|'),
);

const OTHER_SCRIPTS =
  /密码|密碼|口令|密钥|密鑰|秘钥|私钥|令牌|身份证|身份證|银行卡号|パスワード|暗証番号|비밀번호|пароль/i;

/** A last word that makes the column a fact about the secret. */
const ABOUT_IT =
  /(_(count|at|on|date|time|ttl|expiry|expires|expiration|type|kind|name|label|symbol|address|length|limit|usage|cost|price|balance|status|state|enabled|required|policy|strength|algorithm|method|provider|scopes?|version|endpoint|url|uri|path|attempts|owner|by|santa|(?<!national_)id)|时间|日期|次数|类型)$/;

/** A table of secrets keeps them under plain names. */
const PLAIN_NAME = /^(key|value|hash|digest|code)$/;

const inWords = (name: string): string =>
  name
    .replace(/([a-z\d])([A-Z])|([A-Z])([A-Z][a-z]{2})/g, '$1$3_$2$4')
    .replace(/\p{Script=Latin}/gu, (letter) => letter.normalize('NFD').charAt(0))
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, '_')
    .replace(/(?<=[a-z])\d+$|^_|_$/g, '');

/** Whether a column's name says that it holds a credential, or a number that opens a person's accounts. */
export function looksSecret({ table, name, holds }: NamedColumn): boolean {
  const column = inWords(name);
  if (holds === 'label' || ABOUT_IT.test(column) || /^(is|has|num|max|min|total)_/.test(column)) return false;
  if (NUMBERED.test(column) || OTHER_SCRIPTS.test(name)) return true;
  if (holds === 'number') return /^pass_?word$/.test(column);
  return WRITTEN.test(column) || (PLAIN_NAME.test(column) && WRITTEN.test(inWords(table).replace(/s$/, '')));
}
