// Usage: node bench/chart.mjs bench/results/<run>.json > docs/images/throughput.svg
import { readFileSync } from 'node:fs';
import { comparisons, figure } from './harness/report.mjs';

const [WIDTH, LEFT, LONGEST_BAR, BAR, GROUP] = [720, 100, 480, 18, 70];

if (!process.argv[2]) throw new Error('Name a file in bench/results/.');
const { rates, machine } = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const rows = comparisons(rates, 'headline');
if (rows.length === 0) throw new Error('That run measured no headline workload. Run: npm run bench -- headline');

/** Patchbay's slower era against the peer's faster one. Rates differ tenfold, so each pair has its own scale. */
function pair({ peer, own }, at) {
  const top = 52 + at * GROUP;
  const slower = Math.min(...own.map(({ perSecond }) => perSecond));
  const bar = (name, perSecond, fill, y, note = '') => {
    const width = Math.round((perSecond / Math.max(slower, peer.perSecond)) * LONGEST_BAR);
    return `<text x="${LEFT - 8}" y="${y + 13}" text-anchor="end">${name}</text>
<rect x="${LEFT}" y="${y}" width="${width}" height="${BAR - 2}" rx="2" fill="${fill}"/>
<text x="${LEFT + width + 6}" y="${y + 13}">${figure(perSecond)}${note}</text>`;
  };
  const ratio = `<tspan dx="8" font-weight="600">${(slower / peer.perSecond).toFixed(1)}×</tspan>`;
  return `<text x="16" y="${top + 12}" font-weight="600">${peer.title.replaceAll('`', '')}</text>
${bar('Patchbay', slower, '#2563eb', top + 20, ratio)}
${bar(peer.side, peer.perSecond, '#9ca3af', top + 20 + BAR)}`;
}

const title = `Tool calls a second on one core, Node.js ${machine.node}`;
const height = 56 + rows.length * GROUP;
console.log(`<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" role="img" font-family="system-ui, sans-serif" font-size="13" fill="#111827">
<title>${title}</title>
<rect width="100%" height="100%" rx="6" fill="#fff"/>
<text x="16" y="28" font-weight="600" font-size="15">${title}</text>
${rows.map(pair).join('\n')}
</svg>`);
