import { keepPreviousData } from '@tanstack/react-query';
import { ArchiveRestore, History } from 'lucide-react';
import { useState } from 'react';
import { toast } from 'sonner';
import { useApi, useSingleMutation } from '../../api/hooks.ts';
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
import { RefusalNotice } from './notices.tsx';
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
  const { id, draft, state, readOnly } = useEditor();
  const [chosen, setChosen] = useState(versions[0]?.version ?? 1);
  const [against, setAgainst] = useState<'previous' | 'current'>('previous');
  const shown = useApi(
    'GET /api/editor/files/:id/versions/:version',
    { params: { id, version: String(chosen) } },
    { staleTime: Infinity, placeholderData: keepPreviousData },
  );
  const nameOf = (version: number) => (version < 0 ? text.copy : text.version(version));
  const { data: checked } = useApi(
    'POST /api/editor/files/:id/check',
    { params: { id }, body: { source: shown.data?.source ?? '' } },
    { enabled: !readOnly && shown.data !== undefined, gcTime: 0 },
  );
  const fault = checked?.problems.find(({ severity }) => severity === 'error');
  const restoring = useSingleMutation({
    mutationFn: (source: string) => file.save(source),
    onSuccess(saved, source) {
      if (!saved) return onConflict();
      draft.load(source);
      toast.success(
        chosen < 0 || chosen === saved.version ? text.published(saved.version) : text.restored(chosen, saved.version),
      );
      onClose();
    },
  });

  function openAsDraft(source: string) {
    draft.change(() => ({ source }));
    onClose();
  }

  return (
    <div className="flex gap-4 max-md:flex-col md:h-[60vh]">
      <ul aria-label={text.history} className="shrink-0 overflow-y-auto max-md:max-h-32 md:w-56">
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
                {nameOf(version)}
                {version === file.saved.version && <Badge tone="ok">{text.live}</Badge>}
              </span>
              <span className="block truncate text-muted text-xs">
                {format.dayTime(createdAt)} · {author ?? (version < 0 ? text.neverLive : text.fromFile)}
              </span>
            </button>
          </li>
        ))}
      </ul>
      <div className="flex min-w-0 flex-1 flex-col gap-3">
        <Loaded query={shown}>
          {({ source, previous }) => (
            <>
              <div className="flex flex-wrap justify-between gap-2">
                <Segmented<'previous' | 'current'>
                  label={text.compare}
                  value={against}
                  onChange={setAgainst}
                  options={[
                    { value: 'previous', label: text.whatItChanged },
                    { value: 'current', label: text.whatRestoringChanges },
                  ]}
                />
                {!readOnly && (
                  <div className="flex gap-2">
                    <Button
                      disabled={shown.isPlaceholderData || source === state.source}
                      onClick={() => openAsDraft(source)}
                    >
                      {text.openAsDraft}
                    </Button>
                    <Button
                      variant="primary"
                      icon={ArchiveRestore}
                      busy={restoring.isPending}
                      disabled={
                        shown.isPlaceholderData ||
                        source === file.saved.source ||
                        !checked ||
                        !!fault ||
                        !!checked.saveRefusal
                      }
                      onClick={() => restoring.mutate(source)}
                    >
                      {text.restore}
                    </Button>
                  </div>
                )}
              </div>
              {restoring.error && <Notice tone="danger">{restoring.error.message}</Notice>}
              {fault && (
                <Notice tone="warn">
                  {text.cannotRestore} {fault.message}
                </Notice>
              )}
              {checked?.saveRefusal && <RefusalNotice refusal={checked.saveRefusal} />}
              {state.source !== state.base && <Notice tone="warn">{text.restoreReplacesDraft}</Notice>}
              {file.saved.broken && !readOnly && <Notice>{text.restoreKeepsCopy}</Notice>}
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
