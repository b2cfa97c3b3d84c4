import { messageOf, PatchbayError } from '../base/errors.ts';

const codeOf = (error: unknown): string => String((error as { code?: unknown } | undefined)?.code);

export const isDiskFull = (error: unknown): boolean =>
  /FULL|ENOSPC|IOERR_(WRITE|SHMSIZE)|EFBIG|^53100$/.test(codeOf(error));

export function storeError(error: unknown, doing: string): PatchbayError {
  if (error instanceof PatchbayError) return error;
  const remedy = isDiskFull(error)
    ? 'The disk may be full: free some space, or lower "retention" in patchbay.yaml.'
    : 'Check that the store (.patchbay/patchbay.db, or PATCHBAY_DATABASE_URL) can be reached and written.';
  // A name with several addresses fails with an error that has only a code.
  const cause = messageOf(error) || codeOf(error);
  return new PatchbayError('store_unavailable', `Patchbay could not ${doing}: ${cause}. ${remedy}`, {
    cause: error,
  });
}
