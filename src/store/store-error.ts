import { messageOf, PatchbayError } from '../base/errors.ts';

export function storeError(error: unknown, doing: string): PatchbayError {
  if (error instanceof PatchbayError) return error;
  const code = String((error as { code?: unknown }).code);
  const full = /FULL|ENOSPC|IOERR_(WRITE|SHMSIZE)|EFBIG|^53100$/.test(code);
  const remedy = full
    ? 'The disk may be full: free some space, or lower "retention" in patchbay.yaml.'
    : 'Check that the store (.patchbay/patchbay.db, or PATCHBAY_DATABASE_URL) can be reached and written.';
  // A name with several addresses fails with an error that has only a code.
  const cause = messageOf(error) || code;
  return new PatchbayError('store_unavailable', `Patchbay could not ${doing}: ${cause}. ${remedy}`, {
    cause: error,
  });
}
