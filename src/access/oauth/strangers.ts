import { AsyncLocalStorage } from 'node:async_hooks';

/** The most that one anonymous request can have stored. A real registration is under 1 KB, or 3 KB with its keys. */
export const LARGEST_FOR_STRANGERS = 6000;
export const tooLarge = `this is larger than ${LARGEST_FOR_STRANGERS} bytes; shorten it, or leave out optional fields`;

/** The address of the request that the authorization server is handling. */
export const requestAddress = new AsyncLocalStorage<string>();
