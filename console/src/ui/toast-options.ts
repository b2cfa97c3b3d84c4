/** For a toast that is the only place where its news can be read. */
export const LASTING = { duration: 15_000, closeButton: true };
