import { PatchbayError } from '../base/errors.ts';
import { pathOfResource, type Site } from './addresses.ts';
import type { Identity } from './identity.ts';

export interface KnownToken {
  identity: Identity;
  /** The MCP addresses at which it is good; `undefined` for all of them. */
  paths: string[] | undefined;
}

export const badToken = (cause: string): PatchbayError => new PatchbayError('unauthorized', `${cause} Sign in again.`);

export const pathsOf = (site: Site, audience: string | string[] = []): string[] =>
  [audience].flat().flatMap((resource) => pathOfResource(site, resource) ?? []);
