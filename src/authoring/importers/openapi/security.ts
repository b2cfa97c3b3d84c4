import type { PlainObject } from '../../../base/exact-json.ts';
import { isHeaderName } from '../../../workflow/connections/http/headers.ts';
import { escapeTemplate } from '../../../workflow/expression/template.ts';
import { objectOf, textOf } from './loose.ts';

/** A security scheme as connection settings. */
export interface Credential {
  bearer?: string;
  basic?: PlainObject;
  oauth?: PlainObject;
  personal?: true | PlainObject;
  apiKey?: { in: string; name: string; value: string };
  clientCertificate?: PlainObject;
}

/** Declares a variable for `.env`, with what it is for, and gives the expression that reads it. */
export type Variable = (suffix: string, purpose: string) => string;

export function credentialFor(scheme: PlainObject, variable: Variable): Credential {
  const type = textOf(scheme.type).toLowerCase();
  const method = type === 'http' ? textOf(scheme.scheme).toLowerCase() : type;
  const name = textOf(scheme.name);
  const place = ['query', 'cookie'].find((one) => one === textOf(scheme.in).toLowerCase()) ?? 'header';
  if (method === 'basic') {
    return { basic: { username: variable('USERNAME', 'a user name'), password: variable('PASSWORD', 'its password') } };
  }
  if (method === 'mutualtls') {
    const cert = variable('CERT', "the path of a client certificate's PEM file");
    return { clientCertificate: { cert, key: variable('KEY', "the path of its key's PEM file") } };
  }
  const tokenUrl = textOf(
    scheme.flow === 'application' ? scheme.tokenUrl : objectOf(objectOf(scheme.flows).clientCredentials).tokenUrl,
  );
  if (tokenUrl) {
    const clientId = variable('CLIENT_ID', 'an OAuth client id');
    return {
      oauth: { tokenUrl: escapeTemplate(tokenUrl), clientId, clientSecret: variable('CLIENT_SECRET', 'its secret') },
    };
  }
  if (method === 'bearer') return { bearer: variable('TOKEN', 'a bearer token') };
  if (method === 'oauth2' || method === 'openidconnect') {
    return { bearer: variable('TOKEN', "an access token from the API's own sign-in") };
  }
  if (method === 'apikey' && (place === 'header' ? isHeaderName(name) && !/^authorization$/i.test(name) : name)) {
    return {
      apiKey: { in: place, name: escapeTemplate(name), value: variable('KEY', `the ${place} value "${name}"`) },
    };
  }
  const value = variable('AUTHORIZATION', 'the whole Authorization header, with any prefix such as "Bearer "');
  return { apiKey: { in: 'header', name: 'Authorization', value } };
}

/** The settings of a connection that sends all of these. Only one can fill the Authorization header. */
export function authSettings(credentials: Credential[], scopes: string[]): PlainObject {
  const { bearer, basic, oauth } = credentials.find((one) => one.bearer ?? one.basic ?? one.oauth) ?? {};
  const keys = credentials.flatMap(({ apiKey }) => apiKey ?? []);
  const personal = credentials.find((one) => one.personal)?.personal;
  const withScopes = (app: PlainObject) => ({
    ...app,
    scopes: scopes.length > 0 ? scopes.map(escapeTemplate) : undefined,
  });
  const auth = {
    personal: personal !== true && personal?.tokenUrl ? withScopes(personal) : personal,
    bearer,
    basic,
    oauth: oauth && withScopes(oauth),
    apiKey: keys.length > 1 ? keys : keys[0],
  };
  return {
    auth: Object.values(auth).some(Boolean) ? auth : undefined,
    clientCertificate: credentials.find((one) => one.clientCertificate)?.clientCertificate,
  };
}
