import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { runLoad } from '../harness/load.mjs';
import { callOnce, openTool } from '../harness/mcp-request.mjs';
import { finding, median } from '../harness/measure.mjs';
import { createWorkspace, startPatchbay } from '../harness/patchbay.mjs';
import { benchFile, eventually, residentMb, scratchFolder } from '../harness/processes.mjs';
import { serverFile, WORKLOADS } from '../harness/workloads.mjs';

const VOCABULARY = 50_000;
const COMMONEST = 'the of and to in a is that for it as was with be by on not are this or from at which'.split(' ');
const SYLLABLES = [...'bcdfghklmnprstvz'].flatMap((consonant) => [...'aeiou'].map((vowel) => consonant + vowel));
const SECTIONS = 5;

/** Seeded prose whose words follow Zipf's law, with English's commonest at the top. */
function writer() {
  let seed = 1;
  const random = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647;
  };
  const syllable = () => SYLLABLES[Math.floor(random() * SYLLABLES.length)];
  const words = Array.from(
    { length: VOCABULARY },
    (_, rank) => COMMONEST[rank] ?? Array.from({ length: 2 + (rank % 3) }, syllable).join(''),
  );
  const phrase = (length) => Array.from({ length }, () => words[Math.floor(VOCABULARY ** random()) - 1]).join(' ');
  return { phrase, paragraph: () => Array.from({ length: 8 }, () => `${phrase(19)}.`).join(' ') };
}

/** Each section is one passage. Gives the seconds that bare FTS5 takes for them, and questions taken from them. */
function writeDocuments(folder, count) {
  const { phrase, paragraph } = writer();
  const bare = new Database(join(scratchFolder(), 'bare.db'));
  bare.exec('create virtual table passages using fts5(title, heading, text); begin');
  const insert = bare.prepare('insert into passages values (?, ?, ?)');
  const questions = [];
  let bareMs = 0;
  const timed = (work) => {
    const began = performance.now();
    work();
    bareMs += performance.now() - began;
  };
  for (let number = 0; number < count; number++) {
    const title = phrase(4);
    const sections = Array.from({ length: SECTIONS }, () => [phrase(3), paragraph()]);
    const path = `${Math.floor(number / 500)}/${number}.md`;
    if (number % 500 === 0) mkdirSync(join(folder, path, '..'), { recursive: true });
    writeFileSync(
      join(folder, path),
      `# ${title}\n\n${sections.map(([heading, text]) => `## ${heading}\n\n${text}\n\n`).join('')}`,
    );
    timed(() => sections.map((section) => insert.run(title, ...section)));
    if (number % (count / 100) === 0)
      questions.push({ path, query: sections[2][1].split(' ').slice(20, 32).join(' ') });
  }
  timed(() => bare.exec('commit'));
  bare.close();
  return { bareSeconds: bareMs / 1000, questions };
}

function memoryOf(pid) {
  try {
    const threads = readdirSync(`/proc/${pid}/task`);
    const children = threads.flatMap((thread) =>
      readFileSync(`/proc/${pid}/task/${thread}/children`, 'utf8').split(' '),
    );
    return [pid, ...children.filter(Boolean)].reduce((sum, one) => sum + residentMb(one), 0);
  } catch {
    return 0;
  }
}

const handbookOf = (folder) =>
  readFileSync(benchFile('../starter/servers/handbook.yaml'), 'utf8').replace('./handbook', folder);

async function asker(server) {
  const search = await openTool({ ...server, url: `${server.origin}/s/handbook/mcp` }, 'modern', 'search_documents');
  return async (query) => JSON.parse(await callOnce(search, JSON.stringify({ query })));
}

async function untilWhole(ask) {
  while ((await ask('zzzz')).notice) await sleep(250);
}

/** Serves a new index of the folder, and waits until it is whole. */
async function index(folder, bench) {
  const server = await startPatchbay(createWorkspace({ handbook: handbookOf(folder) }), bench);
  const ask = await asker(server);
  let peakMb = 0;
  const sampler = setInterval(() => {
    peakMb = Math.max(peakMb, memoryOf(server.pid));
  }, 100).unref();
  const began = performance.now();
  await untilWhole(ask);
  const seconds = (performance.now() - began) / 1000;
  const stop = async () => {
    clearInterval(sampler);
    await server.stop();
    return peakMb;
  };
  return { seconds, ask, stop };
}

/** The worst p99 of any three seconds, from when the folder is added to a warm server until its index is whole. */
async function p99WhileIndexing(folder, bench) {
  const workspace = createWorkspace({ bench: serverFile('workloads') });
  const server = await startPatchbay(workspace, bench);
  const echo = await openTool(server, 'modern', 'echo');
  await runLoad(echo, WORKLOADS.echo, { seconds: bench.warmSeconds });
  writeFileSync(join(workspace.dir, 'servers/handbook.yaml'), handbookOf(folder));
  let isWhole = false;
  let worst = 0;
  const wait = async () => {
    const ask = await asker(server);
    await eventually(() => ask('zzzz'));
    await untilWhole(ask);
  };
  const measure = async () => {
    while (!isWhole) worst = Math.max(worst, (await runLoad(echo, WORKLOADS.echo, { seconds: 3 })).p99Ms);
  };
  const waiting = wait().finally(() => {
    isWhole = true;
  });
  await Promise.all([waiting, measure()]);
  await server.stop();
  return worst;
}

/** The server and its readers share one core. */
export async function documents(bench) {
  const count = bench.quick ? 1000 : 10_000;
  const name = `${count.toLocaleString('en')} documents`;
  const folder = scratchFolder();
  const { bareSeconds, questions } = writeDocuments(folder, count);
  const { seconds, ask, stop } = await index(folder, bench);
  const times = [];
  for (const { path, query } of questions) {
    const began = performance.now();
    const { passages } = await ask(query);
    times.push(performance.now() - began);
    if (!passages.some((passage) => passage.path === path)) throw new Error(`"${query}" did not find ${path}.`);
  }
  const peakMb = await stop();
  return [
    finding(`indexing ${name}`, seconds, 's'),
    finding('that, over bare FTS5 inserts of the same passages', seconds / bareSeconds, 'x', { atMost: 3 }),
    finding(`median search of ${name}, by a question of 12 words`, median(times), 'ms', { atMost: 20 }),
    finding('peak memory of the server and its readers', peakMb, 'MB', { atMost: 400 }),
    finding('p99 of echo while they are indexed', await p99WhileIndexing(folder, bench), 'ms', { atMost: 100 }),
  ];
}

/** Takes a few minutes, and 3 GB of disk. */
export async function moreDocuments(bench) {
  const counts = bench.quick ? [500, 5000] : [10_000, 100_000];
  const seconds = [];
  let peakMb;
  for (const count of counts) {
    const folder = scratchFolder();
    writeDocuments(folder, count);
    const indexed = await index(folder, bench);
    seconds.push(indexed.seconds);
    peakMb = await indexed.stop();
  }
  const [few, many] = counts.map((count) => count.toLocaleString('en'));
  return [
    finding(`indexing ${many} documents, over ${few}`, seconds[1] / seconds[0], 'x', { atMost: 12 }),
    finding(`peak memory with ${many}`, peakMb, 'MB'),
  ];
}
