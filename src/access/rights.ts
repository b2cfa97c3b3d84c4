import { matchesGlob } from '../base/glob.ts';
import type { Identity } from './identity.ts';

// Every route to a tool, a resource or a prompt asks these two functions, and nothing else decides.

export interface GuardedServer {
  readonly id: string;
  readonly access: 'public' | 'private' | 'admin';
  /** The top of its file. */
  readonly settings: object;
}

/** A tool, a resource or a prompt. */
export interface GuardedItem {
  readonly name: string;
  readonly key: string;
  /** Its entry in the file, if it has one. */
  readonly settings?: object;
}

export function mayReach(identity: Identity, server: GuardedServer): boolean {
  if (server.access === 'public') return true;
  if (!identity.role || (server.access === 'admin' && identity.role !== 'admin')) return false;
  return identity.allow?.some((pattern) => matchesGlob(pattern.slice(0, pattern.indexOf('/')), server.id)) ?? true;
}

export function mayUse(identity: Identity, server: GuardedServer, item: GuardedItem): boolean {
  if (!mayReach(identity, server)) return false;
  if (server.access === 'public' || !identity.allow) return true;
  return identity.allow.some((pattern) => {
    const slash = pattern.indexOf('/');
    const glob = pattern.slice(slash + 1);
    return (
      matchesGlob(pattern.slice(0, slash), server.id) && (matchesGlob(glob, item.name) || matchesGlob(glob, item.key))
    );
  });
}
