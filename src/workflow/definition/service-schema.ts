import { z } from 'zod';
import { timerDuration } from '../../base/quantities.ts';

/** YAML reads `8080` and `true` as a number and a boolean, but a process or a header takes only text. */
const text = z.union([z.string(), z.number(), z.boolean()], { error: 'Write text here.' }).transform(String);
const textMap = z.record(z.string(), text);
const webAddress = z.url({ protocol: /^https?$/, error: 'Write an address like https://example.com/mcp.' });

const oauthSchema = z.strictObject({
  grant: z
    .enum(['authorization_code', 'client_credentials'])
    .optional()
    .describe('With `client_credentials`, nobody has to sign in.'),
  clientId: text.optional().describe('A client registered beforehand. Without one, Patchbay registers itself.'),
  clientSecret: text.optional(),
  clientMetadataUrl: webAddress.optional().describe('The address of a client ID metadata document.'),
  scope: z.string().optional().describe('By default, what the service asks for.'),
});

const personalSchema = z.strictObject({
  env: z
    .string()
    .regex(/^[A-Za-z_]\w*$/, "Write a variable's name, like GITHUB_TOKEN.")
    .optional()
    .describe("The variable in which each caller's process gets their token."),
  max: z.int().positive().optional().describe('The most callers served at once: 20 processes, or 500 remote sessions.'),
  idle: timerDuration.optional().describe("How long a caller's unused process or session stays. By default 5m."),
});

const WAYS = ['command', 'script', 'url'] as const;
const ONLY_WITH = {
  args: ['command', 'script'],
  env: ['command', 'script'],
  cwd: ['command', 'script'],
  headers: ['url'],
  oauth: ['url'],
} as const;

type PersonalOptions = z.output<typeof personalSchema>;

export const personalOptions = ({ personal }: { personal?: boolean | PersonalOptions }): PersonalOptions =>
  typeof personal === 'object' ? personal : {};

/** `service` in a server file. */
export const serviceSchema = z
  .strictObject({
    command: z.string().min(1).optional().describe('A program that speaks MCP on standard input and output.'),
    script: z.string().min(1).optional().describe('A TypeScript file that does so. It restarts when edited.'),
    args: z.array(text).optional().describe('Its arguments. No shell reads them.'),
    env: textMap.optional().describe('Its variables. Of ours it sees only a few, such as PATH and HOME.'),
    cwd: z.string().optional().describe('Its working folder. By default the workspace.'),
    url: webAddress.optional().describe('A remote server: Streamable HTTP, or the older SSE.'),
    headers: textMap.optional().describe('Sent with every request to `url`.'),
    oauth: oauthSchema.optional().describe('Only for a service that does not let Patchbay register itself.'),
    personal: z
      .union([z.boolean(), personalSchema])
      .optional()
      .describe('Each caller uses an account of their own: `true` with `url`, or `{env: NAME}` with a program.'),
    includeTools: z
      .array(text)
      .optional()
      .describe('Only these of its tools are served; `*` stands for any characters.'),
    excludeTools: z.array(text).optional().describe('These of its tools are never served, even if included.'),
    protocol: z.enum(['auto', 'modern', 'legacy']).optional().describe('`modern` is 2026-07-28; `legacy` is earlier.'),
    concurrency: z.int().positive().optional().describe('The most calls that it gets at once. The rest wait.'),
    startTimeout: timerDuration.prefault('60s').describe('How long it may take to start and list its tools.'),
    checkEvery: timerDuration.prefault('5s').describe('How often it is checked, and how long it has to answer.'),
  })
  .superRefine((service, context) => {
    const fault = (path: string[], message: string): void => context.addIssue({ code: 'custom', path, message });
    const [way, second] = WAYS.filter((name) => service[name] !== undefined);
    if (!way) return fault([], 'Give it a "command", a "script" or a "url".');
    if (second) return fault([second], `Keep either "${way}" or "${second}".`);
    for (const [name, ways] of Object.entries<readonly string[]>(ONLY_WITH)) {
      if (Reflect.get(service, name) !== undefined && !ways.includes(way))
        fault([name], `Remove it: it has no effect with "${way}".`);
    }
    const variable = personalOptions(service).env;
    if (service.personal && way !== 'url' && !variable)
      fault(['personal'], 'Name the variable that takes the token, like "personal: {env: GITHUB_TOKEN}".');
    if (variable && way === 'url') fault(['personal', 'env'], 'Remove it: it has no effect with "url".');
    if (variable && service.env?.[variable] !== undefined)
      fault(['env', variable], 'Remove it: each caller gives their own.');
    const sharesAccount = Object.keys(service.headers ?? {}).some((name) => /^authorization$/i.test(name));
    if (service.personal && (sharesAccount || service.oauth?.grant === 'client_credentials'))
      fault(['personal'], 'With "personal" there is no shared account. Remove the Authorization header or the grant.');
    if (service.url && /^https?:\/\/[^/?#]*@/i.test(service.url))
      fault(['url'], 'Move the name and password into an Authorization header under "headers".');
  });

export type ServiceSettings = z.output<typeof serviceSchema>;
