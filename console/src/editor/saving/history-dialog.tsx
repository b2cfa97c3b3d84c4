import { keepPreviousData, useMutation } from '@tanstack/react-query';
import { ArchiveRestore, History } from 'lucide-react';
import { useState } from 'react';
import { toast } from 'sonner';
import { useApi } from '../../api/hooks.ts';
import type { ApiResult } from '../../api/types.ts';
import { useFormat } from '../../i18n/format.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { cn } from '../../ui/cn.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { EmptyState, Loaded, Notice } from '../../ui/states.tsx';
import { Segmented } from '../../ui/tabs.tsx';
import { DiffView } from '../code/diff-view.tsx';
import { useEditor } from '../editor-context.ts';
import { useSavingText } from './messages.ts';
import type { FileLink } from './use-file.ts';

interface HistoryProps {
  file: FileLink;
  onClose(): void;
  onConflict(): void;
}

function Versions({
  versions,
  file,
  onClose,
  onConflict,
}: HistoryProps & { versions: ApiResult<'GET /api/editor/files/:id/versions'> }) {
  const text = useSavingText();
  const format = useFormat();
  const { id, state, readOnly } = useEditor();
  const [chosen, setChosen] = useState(versions[0]?.version ?? 1);
  const [against, setAgainst] = useState<'previous' | 'current'>('previous');
  const shown = useApi(
    'GET /api/editor/files/:id/versions/:version',
    { params: { id, version: String(chosen) } },
    { staleTime: Infinity, placeholderData: keepPreviousData },
  );
  const restoring = useMutation({
    mutationFn: (source: string) => file.save(source),
    onSuccess(version, source) {
      if (version === undefined) return onConflict();
      file.adopt(source);
      toast.success(text.restored(chosen, version));
      onClose();
    },
  });
  return (
    <div className="flex h-[60vh] gap-4">
      <ul aria-label={text.history} className="w-56 shrink-0 overflow-y-auto">
        {versions.map(({ version, createdAt, author }) => (
          <li key={version}>
            <button
              type="button"
              aria-current={version === chosen}
              onClick={() => setChosen(version)}
              className={cn(
                'w-full rounded-lg px-3 py-2 text-left -outline-offset-2 hover:bg-subtle',
                version === chosen && 'bg-hover hover:bg-hover',
              )}
            >
              <span className="flex items-center justify-between font-medium">
                {text.version(version)}
                {version === file.saved.version && <Badge tone="ok">{text.live}</Badge>}
              </span>
              <span className="block truncate text-muted text-xs">
                {format.dayTime(createdAt)} · {author ?? text.fromFile}
              </span>
            </button>
          </li>
        ))}
      </ul>
      <div className="flex min-w-0 flex-1 flex-col gap-3">
        <Loaded query={shown}>
          {({ source, previous }) => (
            <>
              <div className="flex justify-between">
                <Segmented<'previous' | 'current'>
                  label={text.compare}
                  value={against}
                  onChange={setAgainst}
                  options={[
                    { value: 'previous', label: text.whatItChanged },
                    { value: 'current', label: text.whatRestoringChanges },
                  ]}
                />
                <Button
                  variant="primary"
                  icon={ArchiveRestore}
                  busy={restoring.isPending}
                  disabled={readOnly || shown.isPlaceholderData || source === file.saved.source}
                  onClick={() => restoring.mutate(source)}
                >
                  {text.restore}
                </Button>
              </div>
              {restoring.error && <Notice tone="danger">{restoring.error.message}</Notice>}
              {state.source !== file.base && <Notice tone="warn">{text.restoreReplacesDraft}</Notice>}
              <DiffView
                label={text.changes}
                before={against === 'previous' ? previous : (file.saved.source ?? '')}
                after={source}
                className="flex-1"
              />
            </>
          )}
        </Loaded>
      </div>
    </div>
  );
}

export function HistoryDialog(props: HistoryProps) {
  const text = useSavingText();
  const versions = useApi('GET /api/editor/files/:id/versions', { params: { id: useEditor().id } }, { gcTime: 0 });
  return (
    <Dialog size="xl" title={text.history} onClose={props.onClose}>
      <Loaded query={versions}>
        {(list) =>
          list.length > 0 ? (
            <Versions versions={list} {...props} />
          ) : (
            <EmptyState icon={History} title={text.noVersions} />
          )
        }
      </Loaded>
    </Dialog>
  );
}
