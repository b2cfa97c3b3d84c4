import type { Path } from '../../../../src/base/source-place.ts';
import { useServerMessages } from '../../i18n/server-messages.ts';
import { Button } from '../../ui/button.tsx';
import { Notice } from '../../ui/states.tsx';
import { pathId } from '../draft/outline.ts';
import { useEditor } from '../editor-context.ts';
import { useSavingText } from './messages.ts';
import type { FileLink } from './use-file.ts';

const BANNER = 'rounded-none border-b px-5';

export function RefusalNotice({ refusal, className }: { refusal: string; className?: string }) {
  const said = useServerMessages();
  return (
    <Notice tone="warn" className={className}>
      {useSavingText().needsAdmin} {said.error({ code: 'forbidden', message: refusal })}
    </Notice>
  );
}

/** The fields that hold something which is not in the draft's text. */
export function UnfinishedNotices({ onShow }: { onShow(path: Path, view: 'settings'): void }) {
  const text = useSavingText();
  const { draft, state } = useEditor();
  return state.unfinished.map(({ field, label, node, fault }) => (
    <Notice
      key={pathId([...node, field])}
      tone="danger"
      action={
        <>
          <Button size="sm" onClick={() => onShow(node, 'settings')}>
            {text.show}
          </Button>
          <Button size="sm" onClick={() => draft.setUnfinished({ node, field }, undefined)}>
            {text.dropEdit}
          </Button>
        </>
      }
    >
      {text.unfinished(label)} {fault}
    </Notice>
  ));
}

/** What stands between the draft and the file, above the canvas. */
export function Banners({ file, onReview }: { file: FileLink; onReview(): void }) {
  const text = useSavingText();
  const { checked, readOnly } = useEditor();
  const review = (
    <Button size="sm" onClick={onReview}>
      {text.review}
    </Button>
  );
  return (
    <>
      {file.outdated && !readOnly && (
        <Notice tone="warn" className={BANNER} action={review}>
          {text.outdated}
        </Notice>
      )}
      {file.removed && (
        <Notice tone="warn" className={BANNER}>
          {text.removed}
        </Notice>
      )}
      {checked?.saveRefusal && <RefusalNotice refusal={checked.saveRefusal} className={BANNER} />}
    </>
  );
}
