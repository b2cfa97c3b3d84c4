export const PAGE = 50;

export async function askApi({ origin, adminKey }, path) {
  const response = await fetch(`${origin}/api${path}`, { headers: { authorization: `Bearer ${adminKey}` } });
  if (!response.ok) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
  return response.json();
}

/** The list answers early with a short page, so this follows `next` until it has a full one. */
export async function fullPage(server, filter) {
  const runs = [];
  for (let before; runs.length < PAGE; ) {
    const query = new URLSearchParams({ ...filter, limit: PAGE - runs.length, ...(before && { before }) });
    const page = await askApi(server, `/runs?${query}`);
    runs.push(...page.runs);
    before = page.next;
    if (!before && runs.length < PAGE) throw new Error(`${query} ended after ${runs.length} runs of ${PAGE}.`);
  }
  return runs;
}
