import { z } from 'zod';
import { nameMap } from '../../../base/name-map.ts';
import { isHeaderName, isReservedHeader } from './headers.ts';

const text = z.union([z.string(), z.number()]).transform(String);
const named = nameMap(z.union([z.string(), z.number(), z.boolean()]).nullish());

const apiKey = z.strictObject({
  in: z.enum(['header', 'query', 'cookie']).default('header').describe('Where the key goes.'),
  name: z.string().min(1).describe('The name of the header, parameter or cookie.'),
  value: text.describe('The key.'),
});

const oauth = z.strictObject({
  tokenUrl: z.string().describe("The token endpoint, whole or relative to the connection's address."),
  clientId: text.describe('The client id.'),
  clientSecret: text.describe('The client secret.'),
  scopes: z.array(z.string()).optional().describe('The scopes to ask for.'),
  params: named.optional().describe('More fields for the token request, such as `audience`.'),
  credentialsIn: z
    .enum(['header', 'body'])
    .default('header')
    .describe('Whether the id and secret travel as basic authentication or as form fields.'),
});

const personalOptions = z
  .strictObject({
    header: z
      .string()
      .refine((name) => isHeaderName(name) && !isReservedHeader(name), 'Write the name of a header, like X-Api-Key.')
      .optional()
      .describe('The header that carries the token. By default Authorization.'),
    prefix: z.string().optional().describe('What goes before the token. By default Bearer, in Authorization only.'),
    authorizationUrl: z.string().optional().describe('For OAuth: the page where a caller signs in.'),
    tokenUrl: oauth.shape.tokenUrl.optional(),
    clientId: oauth.shape.clientId.optional(),
    clientSecret: oauth.shape.clientSecret.optional(),
    scopes: oauth.shape.scopes,
    params: nameMap(text).optional().describe('More parameters for the sign-in page, such as `access_type`.'),
    credentialsIn: oauth.shape.credentialsIn.unwrap().optional().describe('Where the id and secret travel.'),
  })
  .superRefine(({ header: _header, prefix: _prefix, ...signIn }, context) => {
    const missing = ['authorizationUrl', 'tokenUrl', 'clientId'].filter((name) => !(name in signIn));
    if (Object.keys(signIn).length > 0 && missing.length > 0)
      context.addIssue({ code: 'custom', message: `For OAuth, add "${missing.join('" and "')}".` });
  });

const auth = z
  .strictObject({
    bearer: text.optional().describe('A token, sent as `Authorization: Bearer`.'),
    basic: z
      .strictObject({ username: text.describe('The user name.'), password: text.default('').describe('The password.') })
      .optional()
      .describe('Basic authentication.'),
    apiKey: z
      .union([apiKey, z.array(apiKey)])
      .optional()
      .describe('A key, or several, in a header, the query or a cookie.'),
    oauth: oauth.optional().describe('OAuth client credentials. Tokens are fetched and renewed as needed.'),
    personal: z
      .union([z.boolean(), personalOptions])
      .optional()
      .describe('Each caller uses an account of their own: `true` for a pasted token, or the settings of OAuth.'),
  })
  .refine(
    ({ bearer, basic, oauth }) => [bearer, basic, oauth].filter((way) => way !== undefined).length <= 1,
    'Keep one of "bearer", "basic" and "oauth": each fills the Authorization header.',
  )
  .refine(
    ({ personal, bearer, basic, oauth }) => !personal || (bearer ?? basic ?? oauth) === undefined,
    'With "personal" there is no shared account. Remove "bearer", "basic" or "oauth".',
  );

export const httpSettings = z.strictObject({
  http: z.string().describe("The API's address. A step's `path` is added to it."),
  headers: named.optional().describe('Headers for every request.'),
  query: named.optional().describe('Query parameters for every request.'),
  auth: auth.optional().describe('Credentials. They are masked in records and go to this origin only.'),
  ca: z.string().optional().describe('A private certificate authority to trust: a PEM file, or PEM text.'),
  clientCertificate: z
    .strictObject({
      cert: z.string().describe('The certificate: a PEM file, or PEM text.'),
      key: z.string().describe('Its private key, likewise.'),
    })
    .optional()
    .describe('For mutual TLS. It never follows a redirect to another origin.'),
});

export type HttpSettings = z.output<typeof httpSettings>;
export type OAuthSettings = z.output<typeof oauth>;
export type PersonalSettings = z.output<typeof personalOptions>;
