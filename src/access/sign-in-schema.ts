import { z } from 'zod';
import { REFERENCE_PATTERN } from '../base/server-id.ts';
import { rateLimitSchema, scopeName } from '../workflow/definition/rule-schema.ts';

const providerAddress = z
  .string()
  .regex(
    /^(https:\/\/[^/]|http:\/\/(localhost|127\.0\.0\.1|\[::1\])([:/]|$))/,
    'Write an https address. Plain http is for this machine only.',
  );

const provider = {
  issuer: providerAddress.describe("The provider's issuer, exactly as its tokens state it."),
  emailClaim: z.string().default('email').describe('The claim that becomes `caller.email`.'),
  groupsClaim: z.string().default('groups').describe('The claim that becomes `caller.groups`.'),
};

const tokens = z.strictObject({
  ...provider,
  audience: z
    .string()
    .min(1)
    .optional()
    .describe('One audience for every address, for a provider that cannot bind a token to the address asked for.'),
  jwksUri: providerAddress.optional().describe('Where its keys are, if it publishes no metadata.'),
  scopes: z.array(scopeName).default([]).describe('Scopes that every token must have.'),
});

const oidc = z.strictObject({
  ...provider,
  clientId: z.string().min(1),
  clientSecret: z.string().optional(),
  name: z.string().optional().describe("The provider's name on the sign-in button."),
  scopes: z.array(scopeName).default(['openid', 'email', 'profile']).describe('The scopes to ask for.'),
  newAccounts: z
    .enum(['caller', 'viewer', 'editor'])
    .optional()
    .describe('The role of someone who has no account yet. Without it they are refused.'),
  trustEmail: z.boolean().optional().describe('Accepts an email address that the provider does not mark verified.'),
});

/** The keys of patchbay.yaml that concern sign-in, rights and rate limits. */
export const accessSettingFields = {
  signIn: z
    .strictObject({
      builtIn: z.boolean().optional().describe('Patchbay itself gives MCP clients tokens. On, unless `tokens` is set.'),
      tokens: tokens.optional().describe("Accepts access tokens from the company's identity provider."),
      oidc: oidc.optional().describe('Lets people sign in to the console through an OpenID Connect provider.'),
      passwords: z.boolean().optional().describe('Whether accounts may sign in with a password. On by default.'),
    })
    .optional(),
  rateLimit: rateLimitSchema.optional().describe('A limit on each caller, over all servers.'),
  editors: z
    .strictObject({
      connections: z
        .array(z.string().regex(REFERENCE_PATTERN, 'Write <server>/<connection>.'))
        .default([])
        .describe('Connections that editors may write steps for, as `<server>/<connection>` with `*`.'),
      hosts: z
        .array(z.string().min(1))
        .default([])
        .describe('Hosts that editors may send requests to, with `*` for any characters.'),
    })
    .prefault({}),
  trustedProxies: z.int().min(0).default(0).describe('How many proxies in front add to X-Forwarded-For.'),
};

export type TokenSettings = z.output<typeof tokens>;
export type OidcSettings = z.output<typeof oidc>;
export type SignInSettings = z.output<typeof accessSettingFields.signIn>;

export const issuesOwnTokens = (signIn: SignInSettings): boolean => signIn?.builtIn ?? !signIn?.tokens;
