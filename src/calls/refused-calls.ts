import { PatchbayError } from '../base/errors.ts';
import type { Catalog } from '../catalog/catalog.ts';
import { everyRule } from '../catalog/run-rules.ts';
import type { RunInterceptor } from './call.ts';
import { SensitiveFields } from './sensitive.ts';

/** A call to a misspelt or forbidden tool is recorded with its arguments, so it is masked as any tool's would be. */
export function maskRefusedCalls(catalog: Catalog): RunInterceptor {
  let servers: Catalog['servers'] | undefined;
  let names: string[] = [];
  return (run, next) => {
    if (servers !== catalog.servers) {
      servers = catalog.servers;
      names = [...servers.values()].flatMap(everyRule).flatMap(({ sensitive }) => sensitive ?? []);
    }
    if (names.length === 0) return next();
    return next().catch((error: unknown) => {
      if (error instanceof PatchbayError && !error.step)
        run.sensitive = (run.sensitive ?? new SensitiveFields()).add(names);
      throw error;
    });
  };
}
