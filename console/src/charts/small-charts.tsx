import { cn } from '../ui/cn.ts';

const WIDTH = 72;
const HEIGHT = 22;

interface ChartProps {
  label: string;
  /** Oldest first. `null` is a period with nothing to measure. */
  values: (number | null)[];
  className?: string;
}

function scale(values: ChartProps['values']): (value: number) => number {
  const highest = Math.max(...values.map((value) => value ?? 0)) || 1;
  return (value) => (value / highest) * (HEIGHT - 3);
}

/** One path holds all the bars, since a long list shows hundreds of these. */
export function SmallBars({ label, values, className }: ChartProps) {
  const heightOf = scale(values);
  const step = WIDTH / values.length;
  const bar = (index: number, height: number) => `M${(index + 0.5) * step} ${HEIGHT}v${-height}`;
  const bars = values.map((value, index) => (value ? bar(index, 2 + heightOf(value)) : ''));
  const gaps = values.map((value, index) => (value ? '' : bar(index, 1)));
  return (
    <svg
      role="img"
      aria-label={label}
      width={WIDTH}
      height={HEIGHT}
      strokeWidth={step - 1}
      className={cn('shrink-0', className)}
    >
      <path d={gaps.join('')} className="stroke-line-strong" />
      <path d={bars.join('')} stroke="currentColor" />
    </svg>
  );
}

export function SmallLine({ label, values, className }: ChartProps) {
  const heightOf = scale(values);
  const step = (WIDTH - 4) / Math.max(1, values.length - 1);
  const points = values.flatMap((value, index) =>
    value === null ? [] : `${2 + index * step} ${HEIGHT - 1 - heightOf(value)}`,
  );
  return (
    <svg
      role="img"
      aria-label={label}
      width={WIDTH}
      height={HEIGHT}
      fill="none"
      className={cn('shrink-0 overflow-visible', className)}
    >
      <path d={`M0 ${HEIGHT - 0.5}H${WIDTH}`} strokeDasharray="2 1" className="stroke-line-strong" />
      {points.length > 0 && (
        <g stroke="currentColor" strokeLinecap="round" strokeLinejoin="round">
          <path d={`M${points.join('L')}`} strokeWidth={1.5} />
          <path d={`M${points.at(-1)}h0`} strokeWidth={4} />
        </g>
      )}
    </svg>
  );
}
