import { z } from 'zod';
import type { PendingSignIn } from '../../../access/oidc-sign-in.ts';
import type { OidcSettings } from '../../../access/sign-in-schema.ts';
import { PatchbayError } from '../../../base/errors.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { route } from '../route.ts';
import { cookieName, cookieOptions, startSession } from '../sessions.ts';

const PENDING_MS = 10 * 60_000;
const CALLBACK = '/api/session/oidc/callback';

type Pending = PendingSignIn & { returnTo: string; expires: number };

const pendingCookie = (runtime: Runtime): string => `${cookieName(runtime)}_oidc`;

function oidcSettings({ settings }: Runtime): OidcSettings {
  if (settings.signIn?.oidc) return settings.signIn.oidc;
  throw new PatchbayError('not_found', 'No provider is set up. Add "signIn.oidc" to patchbay.yaml.');
}

/** A refusal goes back to the sign-in page, signed so that no link can put other words there. */
function refusalPage(runtime: Runtime, returnTo: string, error: unknown): string {
  if (!(error instanceof PatchbayError)) throw error;
  const page = new URL(runtime.baseUrl + returnTo);
  page.hash = `refused=${runtime.signer.sign('refusal', runtime.secrets.mask(error.message))}`;
  return page.href;
}

/** Signing in to the console through an OpenID Connect provider. What is pending travels in a cookie. */
export const oidcRoutes = [
  route('GET /api/session/oidc', {
    role: 'public',
    query: z.object({ returnTo: z.string().max(1000).startsWith('/').default('/') }),
    async handle({ runtime, query: { returnTo }, request, reply }) {
      const settings = oidcSettings(runtime);
      const { beginSignIn } = await import('../../../access/oidc-sign-in.ts');
      try {
        const { url, pending } = await beginSignIn(settings, runtime.baseUrl + CALLBACK);
        const signed = runtime.signer.sign('oidc', { ...pending, returnTo, expires: Date.now() + PENDING_MS });
        await reply
          .setCookie(pendingCookie(runtime), signed, cookieOptions(runtime, request, PENDING_MS))
          .redirect(url);
      } catch (error) {
        await reply.redirect(refusalPage(runtime, returnTo, error));
      }
    },
  }),

  route(`GET ${CALLBACK}`, {
    role: 'public',
    async handle({ runtime, request, reply }) {
      const settings = oidcSettings(runtime);
      const { finishSignIn } = await import('../../../access/oidc-sign-in.ts');
      const pending = runtime.signer.verify<Pending>('oidc', request.cookies[pendingCookie(runtime)] ?? '');
      reply.clearCookie(pendingCookie(runtime), { path: '/' });
      try {
        if (!pending || pending.expires < Date.now())
          throw new PatchbayError(
            'unauthorized',
            `This sign-in has expired, or did not begin at ${runtime.baseUrl}. Try again.`,
          );
        const person = await finishSignIn(settings, new URL(runtime.baseUrl + request.url), pending);
        await startSession(runtime, reply, await runtime.access.accounts.vouchedFor(person, settings.newAccounts));
        await reply.redirect(new URL(runtime.baseUrl + pending.returnTo).href);
      } catch (error) {
        await reply.redirect(refusalPage(runtime, pending?.returnTo ?? '/', error));
      }
    },
  }),

  route('GET /api/session/refusal', {
    role: 'public',
    query: z.object({ token: z.string() }),
    handle: ({ runtime, query }) => ({ message: runtime.signer.verify<string>('refusal', query.token) }),
  }),
];
