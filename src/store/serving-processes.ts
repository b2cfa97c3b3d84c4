import type { Backend } from './backend.ts';

const tableOf = ({ db }: Backend) => db.withTables<{ serving: { process: string; address: string | null } }>();

/** Notes that this process runs `patchbay serve`, and where it is reached. */
export async function markServing(backend: Backend, address: string): Promise<void> {
  await countOthersServing(backend);
  await tableOf(backend)
    .insertInto('serving')
    .values({ process: backend.processTag, address })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

/** Where a living `patchbay serve` is reached, if there is one. */
export async function servingAddress(backend: Backend): Promise<string | undefined> {
  for (const { process, address } of await tableOf(backend).selectFrom('serving').selectAll().execute())
    if (address && (await backend.isAlive(process))) return address;
  return undefined;
}

/** Also removes the rows of processes that have ended. */
export async function countOthersServing(backend: Backend): Promise<number> {
  let alive = 0;
  for (const { process } of await tableOf(backend).selectFrom('serving').selectAll().execute()) {
    if (process !== backend.processTag && (await backend.isAlive(process))) alive++;
    else await tableOf(backend).deleteFrom('serving').where('process', '=', process).execute();
  }
  return alive;
}
