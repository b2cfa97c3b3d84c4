import { KeyRound } from 'lucide-react';
import { useMemo } from 'react';
import { type Credential, findCredentials, HIDDEN } from '../../../../src/authoring/edit/credentials.ts';
import { samePath } from '../../../../src/base/value-paths.ts';
import { api } from '../../api/client.ts';
import { refresh, useSingleMutation } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { Notice } from '../../ui/states.tsx';
import { isMovable, moveCredential } from '../draft/move-credential.ts';
import { nodeAt } from '../draft/outline.ts';
import { useEditor } from '../editor-context.ts';
import { useSavingText } from './messages.ts';

/** Offers to move the credentials that the draft spells out to .env: all of them, or those of the selected node. */
export function CredentialNotice({ ofSelected, className }: { ofSelected?: boolean; className?: string }) {
  const text = useSavingText();
  const { id, draft, state, flows, forms, isAdmin, readOnly } = useEditor();
  const all = useMemo(() => findCredentials(state.data, forms.written), [state.data, forms]);
  const found = all.filter(({ path }) => !ofSelected || samePath(nodeAt(flows, path), state.selected));
  const movable = found.filter(
    (credential) => credential.secret !== HIDDEN && isMovable(state.data, credential, forms.written),
  );

  async function move(credentials: Credential[]) {
    const variables = new Map<string, string>();
    for (const { path, secret, step } of credentials) {
      // Moving one may have moved another that has the same value.
      const find = () =>
        findCredentials(draft.settled().data, forms.written).find(
          (each) => samePath(each.path, path) && each.secret === secret,
        );
      if (!find()) continue;
      const name = [id, ...(step || path[0] === 'service' ? [] : [path[1]]), path.at(-1)].join('_');
      const variable =
        variables.get(secret) ?? (await api('POST /api/editor/variables', { body: { name, value: secret } })).name;
      variables.set(secret, variable);
      const credential = find();
      if (credential) draft.change(({ data }) => ({ edits: moveCredential(data, forms, credential, variable) }));
    }
    await refresh('GET /api/editor/variables', 'POST /api/editor/files/:id/check');
  }

  const moving = useSingleMutation({ mutationFn: move });
  if (found.length === 0 || readOnly || state.unreadable) return null;
  const names = [...new Set(found.map(({ path }) => String(path.at(-1))))].join(', ');
  return (
    <Notice tone="warn" className={className}>
      <p>
        {text.inClear(names)} {!isAdmin && text.adminMovesIt} {moving.error?.message}
      </p>
      {isAdmin && movable.length > 0 && (
        <Button
          size="sm"
          icon={KeyRound}
          className="mt-1.5 text-ink"
          busy={moving.isPending}
          onClick={() => draft.expect(moving.mutateAsync(movable))}
        >
          {text.moveToEnv}
        </Button>
      )}
    </Notice>
  );
}
