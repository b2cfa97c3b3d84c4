import { useState } from 'react';
import { Field, Input } from '../ui/field.tsx';
import { useMessages } from './messages.ts';
import { useServers } from './use-servers.ts';

const LONGEST = 24;

function suggestId(name: string, taken: string[]): string {
  const words = name
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/[a-z0-9]+/g) ?? ['server'];
  for (let count = 1; ; count++) {
    const suffix = count === 1 ? '' : `-${count}`;
    const id =
      words
        .join('-')
        .slice(0, LONGEST - suffix.length)
        .replace(/-$/, '') + suffix;
    if (!taken.includes(id)) return id;
  }
}

/** A new server's id, which follows its name until it is typed over. */
export function useServerId(name: string, { mayExist = false } = {}) {
  const t = useMessages();
  const servers = useServers().data ?? [];
  // As they were when the form opened: the server that it creates must not show up as a clash.
  const [taken] = useState(() => servers.map((server) => server.id));
  const [typed, setTyped] = useState<string>();
  const id = typed ?? (name && suggestId(name, taken));
  const isWellFormed = /^[a-z0-9-]+$/.test(id) && id.length <= LONGEST;
  const error = (id && !isWellFormed && t.idRule) || (!mayExist && taken.includes(id) && t.idTaken);
  const field = (
    <Field label={t.id} hint={t.idHint(id)} error={error}>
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
