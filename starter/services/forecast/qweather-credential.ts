import { createPrivateKey, type KeyObject, sign } from 'node:crypto';

const JWT_VARIABLES = ['QWEATHER_PROJECT_ID', 'QWEATHER_CREDENTIAL_ID', 'QWEATHER_PRIVATE_KEY'];
const [projectId, credentialId, privateKey = ''] = JWT_VARIABLES.map((name) => process.env[name]);
const apiKey = process.env.QWEATHER_API_KEY ?? '';
const usesJwt = Boolean(projectId || credentialId || privateKey);

/** QWeather advises dating a token back, in case this clock is ahead of theirs. */
const BACKDATED_SECONDS = 30;
const VALID_SECONDS = 900;

export const hasCredential = usesJwt || apiKey !== '';
export const CREDENTIAL_VARIABLES = usesJwt ? JWT_VARIABLES.join(', ') : 'QWEATHER_API_KEY';

/** QWeather takes one kind of credential in a request, and limits API keys, so a JWT comes first. */
export function credentialHeader(): Record<string, string> {
  if (!usesJwt) return { 'X-QW-Api-Key': apiKey };
  const missing = JWT_VARIABLES.filter((name) => !process.env[name]);
  if (missing.length > 0) throw new Error(`QWeather's JWT also needs ${missing.join(' and ')} in .env.`);
  const iat = Math.floor(Date.now() / 1000) - BACKDATED_SECONDS;
  const signed = [
    { alg: 'EdDSA', kid: credentialId },
    { sub: projectId, iat, exp: iat + VALID_SECONDS },
  ]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  return { Authorization: `Bearer ${signed}.${sign(null, Buffer.from(signed), readKey()).toString('base64url')}` };
}

/** Takes the whole PEM text, however its line breaks were pasted, or only its long line. */
function readKey(): KeyObject {
  const der = Buffer.from(privateKey.replace(/-----[A-Z ]+-----|\\[rn]|\s/g, ''), 'base64');
  try {
    const key = createPrivateKey({ key: der, format: 'der', type: 'pkcs8' });
    if (key.asymmetricKeyType === 'ed25519') return key;
  } catch {
    // OpenSSL's own words would not name the variable.
  }
  throw new Error('QWEATHER_PRIVATE_KEY is not an Ed25519 private key. Copy the long line of the .pem file into .env.');
}
