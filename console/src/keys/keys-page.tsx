import { KeyRound, Plus } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'react-router';
import { useAction, useApi } from '../api/hooks.ts';
import type { ApiResult } from '../api/types.ts';
import { useFormat } from '../i18n/format.ts';
import { useSession } from '../session/use-session.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { useCommon } from '../ui/messages.ts';
import { Page } from '../ui/page.tsx';
import { EmptyState, Loaded } from '../ui/states.tsx';
import { Cell, Row, Table } from '../ui/table.tsx';
import { useMessages } from './messages.ts';
import { NewKeyDialog } from './new-key-dialog.tsx';

function KeyRow({ apiKey }: { apiKey: ApiResult<'GET /api/keys'>[number] }) {
  const t = useMessages();
  const format = useFormat();
  const [confirming, setConfirming] = useState(false);
  const revoke = useAction('DELETE /api/keys/:name', { refresh: ['GET /api/keys', 'GET /api/session'] });
  const { id, name, email, admin, allow, suspended, createdAt, expiresAt, lastUsedAt } = apiKey;
  const isOwn = useSession().data?.user?.caller.id === `key:${id}`;
  const moment = (at: string | null) => (at ? <span title={format.dateTime(at)}>{format.relative(at)}</span> : t.never);
  return (
    <Row>
      <Cell className="h-12">
        <Link to={`/runs?caller=key:${id}`} className="font-medium hover:underline">
          {name}
        </Link>
        {email && <span className="ml-2 text-muted">{email}</span>}
      </Cell>
      <Cell className="space-x-1 whitespace-normal py-2 leading-6">
        {admin && <Badge tone="accent">{t.admin}</Badge>}
        {!admin && !allow?.length && t.everyTool}
        {allow?.map((pattern) => (
          <Badge key={pattern} className="rounded font-mono font-normal">
            {pattern}
          </Badge>
        ))}
        {!!suspended?.length && <p className="text-warn text-xs">{t.suspended(suspended.join(', '))}</p>}
      </Cell>
      <Cell className="text-muted max-md:hidden">{moment(lastUsedAt)}</Cell>
      <Cell className="text-muted max-md:hidden">
        {expiresAt && Date.parse(expiresAt) <= Date.now() ? <Badge tone="warn">{t.expired}</Badge> : moment(expiresAt)}
      </Cell>
      <Cell className="text-muted max-md:hidden">{moment(createdAt)}</Cell>
      <Cell className="text-right">
        <Button size="sm" aria-label={t.revokeKey(name)} onClick={() => setConfirming(true)}>
          {t.revoke}
        </Button>
        {confirming && (
          <FormDialog
            danger
            title={t.revokeTitle(name)}
            description={isOwn ? t.revokeOwnHint : t.revokeHint}
            action={t.revoke}
            busy={revoke.isPending}
            onClose={() => setConfirming(false)}
            onSubmit={() => revoke.mutate({ params: { name } })}
          />
        )}
      </Cell>
    </Row>
  );
}

export default function KeysPage() {
  const t = useMessages();
  const common = useCommon();
  const query = useApi('GET /api/keys', {});
  const [creating, setCreating] = useState(false);
  const columns = [
    { label: t.name },
    { label: t.reach },
    { label: t.lastUsed, className: 'w-32 max-md:hidden' },
    { label: t.expires, className: 'w-28 max-md:hidden' },
    { label: t.created, className: 'w-34 max-md:hidden' },
    { label: common.actions, hideLabel: true, className: 'w-26' },
  ];
  const create = (
    <Button variant="primary" icon={Plus} onClick={() => setCreating(true)}>
      {t.newKey}
    </Button>
  );
  return (
    <Page title={t.title} actions={Boolean(query.data?.length) && create}>
      <Loaded query={query}>
        {(keys) =>
          keys.length === 0 ? (
            <EmptyState icon={KeyRound} title={t.empty} description={t.emptyHint}>
              {create}
            </EmptyState>
          ) : (
            <Table label={t.title} columns={columns} className="min-w-0">
              {keys.map((key) => (
                <KeyRow key={key.id} apiKey={key} />
              ))}
            </Table>
          )
        }
      </Loaded>
      {creating && <NewKeyDialog onClose={() => setCreating(false)} />}
    </Page>
  );
}
