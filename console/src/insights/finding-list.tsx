import { ChevronDown, SquarePen } from 'lucide-react';
import { Link } from 'react-router';
import type { Finding, FindingKind, Insights } from '../../../src/calls/insights/types.ts';
import { useFormat } from '../i18n/format.ts';
import { Badge, type Tone } from '../ui/badge.tsx';
import { Button, LinkButton } from '../ui/button.tsx';
import { cn } from '../ui/cn.ts';
import { LongText } from '../ui/long-text.tsx';
import { Card, linkClass } from '../ui/page.tsx';
import { useVisitFlag } from '../ui/visit-memory.ts';
import { useMessages } from './messages.ts';

const FIRST_SHOWN = 4;
const TONES: Partial<Record<FindingKind, Tone>> = {
  errors_rose: 'danger',
  wrong_argument: 'warn',
  invented_argument: 'warn',
  unknown_tool: 'warn',
  result_cut: 'warn',
};

/** A run's id begins with the time at which it started. */
const startOf = (id: string): number => Number.parseInt(id.slice(0, 9), 36);

const keyOf = ({ kind, server, tool, subject }: Finding): string => `${kind} ${server}/${tool} ${subject}`;

function Subject({ finding, insights }: { finding: Finding; insights: Insights }) {
  const t = useMessages();
  const format = useFormat();
  const { kind, server, tool, subject, count, rise } = finding;
  const figures = insights.tools.find((one) => one.server === server && one.tool === tool);
  if (rise) {
    const rate = ({ errors, calls }: typeof rise.before) => format.percent(errors / calls);
    return (
      <>
        {t.rise(rise.after.version, rate(rise.before), rate(rise.after))}{' '}
        {rise.fixedIn && <Badge tone="ok">{t.fixedIn(rise.fixedIn)}</Badge>}
      </>
    );
  }
  if (kind === 'result_cut') return t.share(format.percent(count / (figures?.calls ?? count)));
  if (kind === 'never_called') return t.tokens(format.number(figures?.descriptionTokens ?? 0));
  return (
    <code className="font-mono">
      <LongText text={subject} first={300} />
    </code>
  );
}

function FindingRow({ finding, insights }: { finding: Finding; insights: Insights }) {
  const t = useMessages();
  const format = useFormat();
  const [showsRuns, setShowsRuns] = useVisitFlag(keyOf(finding));
  const { kind, server, tool, count, example, runs, path } = finding;
  return (
    <li className="px-4 py-2.5">
      <div className="flex items-start sm:gap-x-2">
        <div className="wrap-anywhere min-w-0 flex-1 pt-1">
          <p>
            <span className="mr-2 font-medium">{tool ? `${server}/${tool}` : server || '/mcp'}</span>
            <Subject finding={finding} insights={insights} />
          </p>
          {example && kind !== 'repeated_query' && <p className="mt-0.5 text-muted text-xs">{example}</p>}
        </div>
        {runs.length > 0 && (
          <Button variant="ghost" size="sm" aria-expanded={showsRuns} onClick={() => setShowsRuns(!showsRuns)}>
            {t.runs(format.number(count), count === 1)}
            <ChevronDown className={cn(showsRuns && 'rotate-180')} />
          </Button>
        )}
        {path && (
          <LinkButton
            variant="ghost"
            size="sm"
            aria-label={t.edit}
            title={t.edit}
            to={`/servers/${server}?${new URLSearchParams(path.map((part) => ['at', part]))}`}
          >
            <SquarePen />
          </LinkButton>
        )}
      </div>
      {showsRuns && (
        <p className="mt-1.5 flex flex-wrap gap-x-3 gap-y-1 text-xs">
          {runs.length < count && <span className="text-muted">{t.latest}</span>}
          {runs.map((id) => (
            <Link key={id} to={`/runs/${id}`} className={linkClass}>
              {format.dayTime(startOf(id))}
            </Link>
          ))}
        </p>
      )}
    </li>
  );
}

/** The findings of one kind, with what to do about them. */
export function FindingList({ kind, insights }: { kind: FindingKind; insights: Insights }) {
  const t = useMessages();
  const format = useFormat();
  const [showsAll, setShowsAll] = useVisitFlag(kind);
  const findings = insights.findings.filter((finding) => finding.kind === kind);
  if (findings.length === 0) return null;
  const [title, advice] = t.kinds[kind];
  const omitted = insights.omitted[kind] ?? 0;
  const isShort = !showsAll && findings.length > FIRST_SHOWN;
  return (
    <Card role="group" aria-label={title} className="mb-3 break-inside-avoid">
      <div className="rounded-t-lg border-b bg-subtle px-4 py-2.5">
        <h3 className="flex items-center gap-2 font-medium">
          {title}
          <Badge tone={TONES[kind]}>{format.number(findings.length + omitted)}</Badge>
        </h3>
        <p className="text-muted text-xs">{advice}</p>
      </div>
      <ul className="divide-y">
        {(isShort ? findings.slice(0, FIRST_SHOWN) : findings).map((finding) => (
          <FindingRow key={keyOf(finding)} {...{ finding, insights }} />
        ))}
      </ul>
      {isShort && (
        <Button variant="ghost" size="sm" className="mx-2 mb-2" onClick={() => setShowsAll(true)}>
          {t.showAll(format.number(findings.length))}
        </Button>
      )}
      {showsAll && omitted > 0 && <p className="px-4 pb-3 text-muted text-xs">{t.omitted(format.number(omitted))}</p>}
    </Card>
  );
}
