import type { RunRecord } from '../../../src/store/run-record.ts';
import { useApi } from '../api/hooks.ts';
import { Card } from '../ui/page.tsx';
import { RunQuestion } from './run-question.tsx';
import { useIsSteady } from './use-steady.ts';

export function OpenQuestions({ run }: { run: RunRecord }) {
  const approvals = useApi('GET /api/approvals', { query: { run: run.id } }, { refetchInterval: 2000 }).data;
  const isSteady = useIsSteady(approvals);
  return approvals?.[0]?.questions.map((question) => (
    <Card key={question.key} className="border-warn/50 p-3">
      <RunQuestion run={run} question={question} paused={!isSteady} />
    </Card>
  ));
}
