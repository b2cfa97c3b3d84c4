import { useState } from 'react';
import { useApi } from '../api/hooks.ts';
import { Field, Input } from '../ui/field.tsx';
import { useMessages } from './messages.ts';
import { LONGEST_ID, needsRomanizing, suggestId } from './suggest-id.ts';
import { useServers } from './use-servers.ts';

/** A new server's id, which follows its name until it is typed over. */
export function useServerId(name: string, { mayExist = false } = {}) {
  const t = useMessages();
  const servers = useServers().data ?? [];
  // As they were when the form opened: the server that it creates must not show up as a clash.
  const [taken] = useState(() => servers.map((server) => server.id));
  const [typed, setTyped] = useState<string>();
  // The table for other scripts is larger than all that this page loads, so the server is asked.
  const { data: spelling, isLoading } = useApi(
    'GET /api/spelling',
    { query: { name: name.slice(0, 200) } },
    { enabled: needsRomanizing(name), staleTime: Number.POSITIVE_INFINITY },
  );
  const id = typed ?? (isLoading ? '' : suggestId(spelling?.ascii ?? name, taken));
  const isWellFormed = /^[a-z0-9-]+$/.test(id) && id.length <= LONGEST_ID;
  const error =
    ((id || (name.trim() && !isLoading)) && !isWellFormed && t.idRule) ||
    (!mayExist && taken.includes(id) && t.idTaken);
  const earlier = mayExist && taken.includes(name) && id !== name ? t.idToUpdate(name) : '';
  const hint = mayExist && taken.includes(id) ? t.idUpdates : t.idHint(id) + earlier;
  const field = (
    <Field label={t.id} hint={hint} error={error}>
      <Input
        required
        spellCheck={false}
        className="font-mono text-xs"
        value={id}
        onChange={(event) => setTyped(event.target.value)}
      />
    </Field>
  );
  return { id, isValid: isWellFormed && !error, field };
}
