// Messages between the processes that share a store.

/** `{id, reason}`: whichever process has this run is to cancel it. */
export const CANCEL_TOPIC = 'run-cancelled';

/** `{id, uri}`: this resource of this server has changed. */
export const RESOURCE_TOPIC = 'resource-changed';
