import { type Identity, identityStamp } from '../../../src/access/identity.ts';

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

/** Takes who is signed in now. False if the page was someone else's, and is on its way out. */
export function claimPage(user: Identity | null): boolean {
  if (owner !== undefined && describe(owner) === describe(user)) return true;
  tabs.postMessage(describe(user));
  // What a tab keeps, such as an unsaved draft, outlasts a session that ran out, but only for the same person.
  const keptFor = sessionStorage.getItem(STORAGE_KEY);
  if (user ? keptFor !== describe(user) : keptFor === null) sessionStorage.clear();
  if (owner) {
    replacePage();
    return false;
  }
  owner = user;
  if (user) sessionStorage.setItem(STORAGE_KEY, describe(user));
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
