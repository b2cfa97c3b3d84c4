import { FileQuestion } from 'lucide-react';
import { useState } from 'react';
import { useParams, useSearchParams } from 'react-router';
import { useApi } from '../api/hooks.ts';
import { LinkButton } from '../ui/button.tsx';
import { Page } from '../ui/page.tsx';
import { EmptyState, ErrorState, Loading } from '../ui/states.tsx';
import { useEditorText } from './messages.ts';
import type { SavedFile } from './saving/use-file.ts';
import { Workbench } from './workbench.tsx';

function Opening({ id, runId }: { id: string; runId: string | null }) {
  const text = useEditorText();
  const forms = useApi('GET /api/editor/forms', {}, { staleTime: Infinity });
  // A copy from an earlier visit may be out of date, so none is kept.
  const file = useApi('GET /api/editor/files/:id', { params: { id } }, { gcTime: 0 });
  const run = useApi(
    'GET /api/runs/:id',
    { params: { id: runId ?? '' } },
    { enabled: runId !== null, staleTime: Infinity },
  );
  const call = useApi(
    'GET /api/editor/files/:id/recorded-calls/:run',
    { params: { id, run: runId ?? '' } },
    { enabled: runId !== null, staleTime: Infinity, gcTime: 0 },
  );
  const recorded = run.data && call.data && { run: run.data, ...call.data };
  const [opened, setOpened] = useState<SavedFile>();
  if (!opened && typeof file.data?.source === 'string') setOpened(file.data);
  if (opened && forms.data && (runId === null || recorded))
    return <Workbench id={id} opened={opened} forms={forms.data} recorded={recorded} />;

  const failed = [file, forms, run, call].find(({ error }) => error);
  return (
    <Page title={id} parent={{ label: text.workflows, to: '/' }}>
      {failed?.error ? (
        <ErrorState error={failed.error} onRetry={failed.refetch}>
          {opened && runId !== null && (
            <LinkButton replace to={`/servers/${id}`}>
              {text.openWithoutRun}
            </LinkButton>
          )}
        </ErrorState>
      ) : file.data?.source === null ? (
        <EmptyState icon={FileQuestion} title={text.noFile} description={text.noFileHint(id)}>
          <LinkButton to="/">{text.workflows}</LinkButton>
        </EmptyState>
      ) : (
        <Loading />
      )}
    </Page>
  );
}

export default function EditorPage() {
  const { id = '' } = useParams();
  const [query] = useSearchParams();
  return <Opening key={id} id={id} runId={query.get('debug')} />;
}
