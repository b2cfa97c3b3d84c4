// The tables of docs/performance.md, from a run's results.

export const figure = (value) =>
  value.toLocaleString('en', value < 100 ? { maximumFractionDigits: 2 } : { maximumSignificantDigits: 3 });

export const targetOf = ({ atLeast, atMost }) =>
  atLeast !== undefined ? `at least ${atLeast}` : atMost !== undefined ? `at most ${atMost}` : '';

const table = (head, rows) =>
  [`| ${head.join(' | ')} |`, `${'|---'.repeat(head.length)}|`, ...rows.map((row) => `| ${row.join(' | ')} |`)].join(
    '\n',
  );

/** One for each workload and peer: Patchbay's rates in each era, and the peer's in its faster one. */
export function comparisons(rates, group) {
  const inGroup = rates.filter((rate) => rate.group === group);
  const of = (workload, side) => inGroup.filter((rate) => rate.workload === workload && rate.side === side);
  return inGroup
    .filter((rate) => rate.side !== 'Patchbay')
    .filter((rate) => of(rate.workload, rate.side).every(({ perSecond }) => perSecond <= rate.perSecond))
    .map((peer) => ({ peer, own: of(peer.workload, 'Patchbay') }));
}

function rateTable(rates, group) {
  const rows = comparisons(rates, group).map(({ peer, own }) => {
    const ratios = own.map(({ perSecond }) => perSecond / peer.perSecond);
    const missed = ratios.some((ratio) => ratio < peer.target) ? ', missed' : '';
    return [
      peer.title,
      own.map(({ perSecond }) => figure(perSecond)).join(' / '),
      `${peer.side}: ${figure(peer.perSecond)}`,
      ratios.map((ratio) => ratio.toFixed(ratio < 3 ? 2 : 1)).join(' / '),
      ...(peer.target ? [`${peer.target}${missed}`] : []),
    ];
  });
  const head = ['Workload', 'Patchbay', 'Peer', 'Ratio', 'Target'];
  return rows.length > 0 && `### ${group}\n\n${table(head.slice(0, rows[0].length), rows)}`;
}

export function markdownOf({ rates, findings, machine }) {
  const rows = findings
    .filter(({ check }) => !rates.some(({ workload }) => workload === check))
    .map((found) => [
      `\`${found.check}\``,
      found.name,
      `${figure(found.value)} ${found.unit}`,
      `${targetOf(found)}${found.met === false ? ', missed' : ''}`,
    ]);
  const parts = [
    `Node.js ${machine.node}, ${machine.cores} cores of ${machine.cpu}. Two figures are for 2026-07-28 / 2025-06-18.`,
    ...[...new Set(rates.map(({ group }) => group))].map((group) => rateTable(rates, group)),
    rows.length > 0 && `### other checks\n\n${table(['Check', 'What', 'Figure', 'Target'], rows)}`,
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
