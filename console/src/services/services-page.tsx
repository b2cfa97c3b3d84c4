import { Blocks, Plus } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'react-router';
import { useFormat } from '../i18n/format.ts';
import { HealthBadge } from '../servers/health-badge.tsx';
import { ServerActions } from '../servers/server-actions.tsx';
import { type Server, useServers } from '../servers/use-servers.ts';
import { useCan } from '../session/use-session.ts';
import { Button } from '../ui/button.tsx';
import { cn } from '../ui/cn.ts';
import { useCommon } from '../ui/messages.ts';
import { Page } from '../ui/page.tsx';
import { EmptyState, Loaded } from '../ui/states.tsx';
import { Cell, Row, rowLinkClass, Table } from '../ui/table.tsx';
import { AddServiceDialog } from './add-service-dialog.tsx';
import { HealthHistory, useService } from './health-history.tsx';
import { useMessages } from './messages.ts';

function ServiceRow({ server }: { server: Server }) {
  const format = useFormat();
  const history = useService(server, 5000).data?.history ?? [];
  const { status, lastError, latencyMs } = server.health;
  const trouble = status !== 'healthy' && lastError?.slice(0, 300);
  return (
    <Row>
      <Cell className="h-15">
        <Link to={`/services/${server.id}`} className={cn(rowLinkClass, 'text-base')}>
          {server.name}
        </Link>
        <p className={cn('truncate text-xs', trouble ? 'text-danger' : 'text-muted')}>
          {trouble || server.description || server.id}
        </p>
      </Cell>
      <Cell className="max-sm:px-0">
        <HealthBadge status={status} />
      </Cell>
      <Cell className="max-md:hidden">
        <HealthHistory samples={history} slots={30} />
      </Cell>
      <Cell className="text-right tabular-nums max-xl:hidden">
        {latencyMs === undefined ? '—' : format.duration(latencyMs)}
      </Cell>
      <Cell className="text-right tabular-nums max-md:hidden">{server.tools}</Cell>
      <Cell>
        <ServerActions server={server} size="sm" />
      </Cell>
    </Row>
  );
}

export default function ServicesPage() {
  const t = useMessages();
  const common = useCommon();
  const query = useServers();
  const services = query.data?.filter(({ kind }) => kind === 'service') ?? [];
  const [adding, setAdding] = useState(false);
  const add = useCan('admin') && (
    <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
      {t.add}
    </Button>
  );
  const columns = [
    { label: t.service },
    { label: t.health, className: 'w-22 max-sm:px-0 sm:w-30' },
    { label: t.history, className: 'w-50 max-md:hidden' },
    { label: t.latency, className: 'w-22 text-right max-xl:hidden' },
    { label: t.tools, className: 'w-18 text-right max-md:hidden' },
    { label: common.actions, hideLabel: true, className: 'w-25 sm:w-42' },
  ];
  return (
    <Page title={t.title} actions={services.length > 0 && add}>
      <Loaded query={query}>
        {() =>
          services.length === 0 ? (
            <EmptyState icon={Blocks} title={t.empty} description={t.emptyHint}>
              {add}
            </EmptyState>
          ) : (
            <Table label={t.title} columns={columns} className="min-w-0">
              {services.map((server) => (
                <ServiceRow key={server.id} server={server} />
              ))}
            </Table>
          )
        }
      </Loaded>
      {adding && <AddServiceDialog onClose={() => setAdding(false)} />}
    </Page>
  );
}
