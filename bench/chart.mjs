// Usage: node bench/chart.mjs bench/results/<run>.json > chart.svg
import { readFileSync } from 'node:fs';

const [WIDTH, LEFT, LONGEST_BAR, ROW] = [720, 170, 470, 24];

if (!process.argv[2]) throw new Error('Name a file in bench/results/.');
const { rates, machine } = JSON.parse(readFileSync(process.argv[2], 'utf8'));
if (rates.length === 0) throw new Error('That run measured none of echo, http, sql and hosted.');

/** Patchbay's slower era against each peer's faster one. */
function barsOf(workload) {
  const own = rates.filter((rate) => rate.workload === workload);
  return [...new Set(own.map(({ side }) => side))].map((side) => {
    const eras = own.filter((rate) => rate.side === side).map(({ perSecond }) => perSecond);
    return { side, perSecond: side === 'Patchbay' ? Math.min(...eras) : Math.max(...eras) };
  });
}

const fastest = Math.max(...rates.map(({ perSecond }) => perSecond));
const title = `Tool calls a second on one core, Node.js ${machine.node}`;
const parts = [`<text x="16" y="28" font-weight="600" font-size="15">${title}</text>`];
let y = 48;
for (const workload of new Set(rates.map((rate) => rate.workload))) {
  parts.push(`<text x="16" y="${y + 14}" font-weight="600">${workload}</text>`);
  for (const { side, perSecond } of barsOf(workload)) {
    const width = Math.round((perSecond / fastest) * LONGEST_BAR);
    const fill = side === 'Patchbay' ? '#2563eb' : '#9ca3af';
    parts.push(
      `<text x="${LEFT - 8}" y="${y + 14}" text-anchor="end">${side}</text>`,
      `<rect x="${LEFT}" y="${y}" width="${width}" height="18" rx="2" fill="${fill}"/>`,
      `<text x="${LEFT + width + 6}" y="${y + 14}">${Math.round(perSecond).toLocaleString('en')}</text>`,
    );
    y += ROW;
  }
  y += ROW / 2;
}

console.log(`<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${y}" viewBox="0 0 ${WIDTH} ${y}" role="img" font-family="system-ui, sans-serif" font-size="13" fill="#111827">
<title>${title}</title>
<rect width="100%" height="100%" rx="6" fill="#fff"/>
${parts.join('\n')}
</svg>`);
