import { useState } from 'react';
import type { RunRecord } from '../../../../src/store/run-record.ts';
import { useApi } from '../../api/hooks.ts';
import { isUnfinished } from '../../runs/run-status.tsx';

const POLL_MS = 700;

/** The run on the canvas. One that waits for an answer or goes on as a task is followed to its end. */
export function useShownRun(first: RunRecord | undefined): [RunRecord | undefined, (run: RunRecord) => void] {
  const [started, show] = useState(first);
  const followed = useApi(
    'GET /api/runs/:id',
    { params: { id: started?.id ?? '' } },
    {
      enabled: isUnfinished(started?.status),
      refetchInterval: ({ state }) => isUnfinished((state.data ?? started)?.status) && POLL_MS,
    },
  );
  return [followed.data ?? started, show];
}
