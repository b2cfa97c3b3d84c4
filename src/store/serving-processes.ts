import type { Backend } from './backend.ts';

const tableOf = ({ db }: Backend) => db.withTables<{ serving: { process: string } }>();

/** Notes that this process runs `patchbay serve`. */
export async function markServing(backend: Backend): Promise<void> {
  await countOthersServing(backend);
  await tableOf(backend)
    .insertInto('serving')
    .values({ process: backend.processTag })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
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
