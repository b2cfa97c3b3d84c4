import { hasRole, type Identity, identityStamp } from '../../../src/access/identity.ts';
import { keep, readKept } from './tab-storage.ts';

// A page belongs to one person in one role. Emptying every cache and store by hand would miss the next one that is
// added, so when that changes the page is replaced.

const STORAGE_KEY = 'patchbay.owner';
const SIGNED_OUT = 'signed out';
const tabs = new BroadcastChannel('patchbay.session');

let owner: Identity | null | undefined;
let clearPage = (): void => {};

const describe = (user: Identity | null): string => (user ? `${identityStamp(user)} ${user.caller.groups ?? ''}` : '');

/** Goes with each request, so that a page left open cannot read or act as whoever has signed in since. */
export const ownerStamp = (): string | undefined => (owner ? identityStamp(owner) : undefined);

type Rights = Pick<Identity, 'role'> & Pick<Identity['caller'], 'id' | 'groups'>;

const rightsOf = ({ role, caller: { id, groups } }: Identity): Rights => ({ id, role, groups });

const stillHas = (user: Identity, { id, role = 'caller', groups = [] }: Rights): boolean =>
  user.caller.id === id && hasRole(user, role) && groups.every((group) => user.caller.groups?.includes(group));

/** Takes who is signed in now. False if the page was someone else's, and is on its way out. */
export function claimPage(user: Identity | null): boolean {
  if (owner !== undefined && describe(owner) === describe(user)) return true;
  tabs.postMessage(describe(user));
  // What a tab keeps, such as an unsaved draft, outlasts a session that ran out and a promotion.
  // It goes when the person changes or loses a right, since it may hold what that right showed.
  const keptFor = readKept<Rights>(STORAGE_KEY);
  if (!keptFor || (user && !stillHas(user, keptFor))) sessionStorage.clear();
  if (owner) {
    replacePage();
    return false;
  }
  owner = user;
  if (user) keep(STORAGE_KEY, rightsOf(user));
  return true;
}

/** Someone who signs out leaves nothing behind, in any tab. */
export function forgetOwner(): void {
  sessionStorage.clear();
  tabs.postMessage(SIGNED_OUT);
}

/** Clearing comes first, so that no view can hold the page back with "Leave site?". */
function replacePage(): void {
  clearPage();
  location.reload();
}

export function watchOwner(handlers: { recheck(): void; clear(): void }): void {
  clearPage = handlers.clear;
  tabs.onmessage = ({ data }) => {
    if (data === SIGNED_OUT) sessionStorage.clear();
    if (owner !== undefined && data !== describe(owner)) handlers.recheck();
  };
  // Back can bring a whole page out of the browser's memory, after its owner has signed out.
  addEventListener('pageshow', ({ persisted }) => persisted && replacePage());
}
