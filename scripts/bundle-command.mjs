import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { build } from 'rolldown';

/** Every command loads these, as hundreds of small files. All other packages load on first use, from node_modules. */
const BUNDLED = ['commander', 'kysely', 'lru-cache', 'yaml', 'zod'];

/** Replaces dist/cli/ with a bundle of the command, which halves its start-up time. */
export async function bundleCommand(root) {
  const dir = join(root, 'dist/cli');
  rmSync(dir, { recursive: true, force: true });
  await build({
    input: join(root, 'src/cli/main.ts'),
    platform: 'node',
    preserveEntrySignatures: false,
    external: (id) => !id.startsWith('.') && !isAbsolute(id) && !BUNDLED.includes(id),
    output: { dir, comments: false, codeSplitting: { groups: [{ name: startUpChunks(root) }] } },
    logLevel: 'silent',
  });
  chmodSync(join(dir, 'main.js'), 0o755);
  const licences = BUNDLED.map((name) => {
    const folder = join(root, 'node_modules', name);
    const file = readdirSync(folder).find((entry) => /^licen[sc]e/i.test(entry));
    return `${name}\n\n${readFileSync(join(folder, file), 'utf8')}`;
  });
  writeFileSync(join(dir, 'licences.txt'), licences.join('\n\n'));
}

/** Puts all that is loaded at start-up into three files, in place of one for each way in which commands share it. */
function startUpChunks(root) {
  const chunkOf = new Map();
  return (id, context) => {
    const claim = (module, chunk) => {
      if (chunkOf.has(module)) return;
      chunkOf.set(module, chunk);
      for (const imported of context.getModuleInfo(module)?.importedIds ?? []) claim(imported, chunk);
    };
    claim(join(root, 'src/cli/commands/all.ts'), 'commands');
    claim(join(root, 'src/runtime/runtime.ts'), 'runtime');
    claim(join(root, 'src/serve/http/listen.ts'), 'server');
    return chunkOf.get(id) ?? null;
  };
}
