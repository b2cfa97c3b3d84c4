import { Link2 } from 'lucide-react';
import { useState } from 'react';
import { useAction, useApi } from '../api/hooks.ts';
import type { ApiResult } from '../api/types.ts';
import { useFormat } from '../i18n/format.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Input } from '../ui/field.tsx';
import { useCommon } from '../ui/messages.ts';
import { Page } from '../ui/page.tsx';
import { EmptyState, Loaded } from '../ui/states.tsx';
import { Cell, Row, Table } from '../ui/table.tsx';
import { useMessages } from './messages.ts';

type Connected = ApiResult<'GET /api/credentials'>[number];

const PAGE_ROWS = 200;

const nameOf = ({ server, connection }: Connected): string => `${server}/${connection}`;

function DisconnectDialog({ connected, onClose }: { connected: Connected; onClose(): void }) {
  const t = useMessages();
  const { server, connection, caller, callerId } = connected;
  const disconnect = useAction('DELETE /api/credentials/:server/:connection/:caller', {
    refresh: ['GET /api/credentials'],
    onSuccess: onClose,
  });
  return (
    <FormDialog
      danger
      title={t.disconnectTitle(caller)}
      description={t.disconnectHint(nameOf(connected))}
      action={t.disconnect}
      busy={disconnect.isPending}
      onClose={onClose}
      onSubmit={() => disconnect.mutate({ params: { server, connection, caller: callerId } })}
    />
  );
}

function ConnectedTable({ all }: { all: Connected[] }) {
  const t = useMessages();
  const common = useCommon();
  const format = useFormat();
  const [shown, setShown] = useState(PAGE_ROWS);
  const [leaving, setLeaving] = useState<Connected>();
  const columns = [
    { label: t.caller },
    { label: t.connection },
    { label: t.since, className: 'w-34 max-md:hidden' },
    { label: common.actions, hideLabel: true, className: 'w-32' },
  ];
  return (
    <>
      <Table label={t.everyones} columns={columns} className="min-w-0">
        {all.slice(0, shown).map((one) => (
          <Row key={`${one.callerId} ${nameOf(one)}`}>
            <Cell className="h-12 font-medium" title={one.callerId}>
              {one.caller} {one.refused && <Badge tone="danger">{t.refused}</Badge>}
            </Cell>
            <Cell className="font-mono text-xs">{nameOf(one)}</Cell>
            <Cell className="text-muted max-md:hidden" title={format.dateTime(one.connectedAt)}>
              {format.relative(one.connectedAt)}
            </Cell>
            <Cell className="text-right">
              <Button
                size="sm"
                aria-label={t.actionOn(t.disconnect, `${one.caller} ${nameOf(one)}`)}
                onClick={() => setLeaving(one)}
              >
                {t.disconnect}
              </Button>
            </Cell>
          </Row>
        ))}
      </Table>
      {all.length > shown && (
        <Button className="m-4 self-center" onClick={() => setShown(shown + PAGE_ROWS)}>
          {t.showMore(all.length - shown)}
        </Button>
      )}
      {leaving && <DisconnectDialog connected={leaving} onClose={() => setLeaving(undefined)} />}
    </>
  );
}

/** Who has connected what, for admins. */
export default function ConnectedPage() {
  const t = useMessages();
  const query = useApi('GET /api/credentials', {});
  const [sought, setSought] = useState('');
  const matches = (one: Connected) =>
    `${one.caller} ${nameOf(one)}`.toLowerCase().includes(sought.trim().toLowerCase());
  const filter = Boolean(query.data?.length) && (
    <Input
      type="search"
      aria-label={t.filter}
      placeholder={t.filter}
      className="w-64"
      value={sought}
      onChange={(event) => setSought(event.target.value)}
    />
  );
  return (
    <Page title={t.everyones} actions={filter}>
      <Loaded query={query}>
        {(all) =>
          all.length === 0 ? (
            <EmptyState icon={Link2} title={t.nobody} description={t.nobodyHint} />
          ) : (
            <ConnectedTable all={all.filter(matches)} />
          )
        }
      </Loaded>
    </Page>
  );
}
