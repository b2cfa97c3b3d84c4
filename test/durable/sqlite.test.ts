import { sharedStoreTests } from './every-store.ts';

sharedStoreTests(() => ({}));
