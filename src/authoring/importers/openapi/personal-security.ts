import type { PlainObject } from '../../../base/exact-json.ts';
import { isHeaderName } from '../../../workflow/connections/http/headers.ts';
import { escapeTemplate } from '../../../workflow/expression/template.ts';
import { objectOf, textOf } from './loose.ts';
import type { Credential, Variable } from './security.ts';

const typeOf = (scheme: PlainObject): string => textOf(scheme.type).toLowerCase();
const isAuthorization = (scheme: PlainObject): boolean => /^authorization$/i.test(textOf(scheme.name));

/** How well a scheme carries a caller's own token: 0 if it cannot. Other headers often say something else, such as Sudo. */
export function personalRank(scheme: PlainObject): number {
  if (typeOf(scheme) === 'http') return /^(basic|digest)$/i.test(textOf(scheme.scheme)) ? 0 : 2;
  if (typeOf(scheme) !== 'apikey') return typeOf(scheme) === 'basic' || typeOf(scheme) === 'mutualtls' ? 0 : 2;
  if (textOf(scheme.in).toLowerCase() !== 'header' || !isHeaderName(textOf(scheme.name))) return 0;
  return isAuthorization(scheme) ? 2 : 1;
}

/** For a scheme whose rank is above 0. */
export function personalCredential(scheme: PlainObject, variable: Variable): Credential {
  const flow = scheme.flow === 'accessCode' ? scheme : objectOf(objectOf(scheme.flows).authorizationCode);
  const [authorizationUrl, tokenUrl] = [flow.authorizationUrl, flow.tokenUrl].map((url) => escapeTemplate(textOf(url)));
  if (authorizationUrl && tokenUrl) {
    const clientId = variable('CLIENT_ID', "the id of an OAuth app that redirects to Patchbay's /api/connect/callback");
    return {
      personal: { authorizationUrl, tokenUrl, clientId, clientSecret: variable('CLIENT_SECRET', 'its secret') },
    };
  }
  if (typeOf(scheme) === 'apikey' && !isAuthorization(scheme)) return { personal: { header: textOf(scheme.name) } };
  // A document can give the word before a key only in prose.
  const inProse = /\b(?:prepend|prefix|start|begin)\w*(?: \w+){0,2}? ["'`](\w+) ?["'`]/i.exec(
    textOf(scheme.description),
  );
  const prefix = typeOf(scheme) === 'http' ? textOf(scheme.scheme) : (inProse?.[1] ?? '');
  return { personal: /^(bearer)?$/i.test(prefix) ? true : { prefix: escapeTemplate(prefix) } };
}
