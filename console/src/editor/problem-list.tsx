import { CircleAlert, TriangleAlert } from 'lucide-react';
import type { Problem } from '../../../src/workflow/definition/problems.ts';
import { useEditorText } from './messages.ts';

interface ProblemListProps {
  problems: Problem[];
  onChoose(problem: Problem): void;
  className?: string;
}

const MOST_SHOWN = 100;

export function ProblemList({ problems, onChoose, className }: ProblemListProps) {
  const text = useEditorText();
  return (
    <ul aria-label={text.problems} className={className}>
      {problems.slice(0, MOST_SHOWN).map((problem) => (
        <li key={`${problem.line}:${problem.column}:${problem.message}`}>
          <button
            type="button"
            onClick={() => onChoose(problem)}
            className="flex w-full items-start gap-2 rounded-md px-2 py-1.5 text-left text-xs -outline-offset-2 hover:bg-hover"
          >
            {problem.severity === 'error' ? (
              <CircleAlert className="text-danger" />
            ) : (
              <TriangleAlert className="text-warn" />
            )}
            <span className="wrap-anywhere min-w-0 flex-1">
              {problem.message} <span className="text-muted">{problem.remedy}</span>
            </span>
            <span className="whitespace-nowrap text-muted tabular-nums">{text.line(problem.line)}</span>
          </button>
        </li>
      ))}
    </ul>
  );
}
