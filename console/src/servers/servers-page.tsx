import { Import, Plus, SearchX, Workflow } from 'lucide-react';
import { lazy, Suspense, useState } from 'react';
import { useApi } from '../api/hooks.ts';
import { useCan } from '../session/use-session.ts';
import { Button } from '../ui/button.tsx';
import { SearchInput } from '../ui/field.tsx';
import { useCommon } from '../ui/messages.ts';
import { Page } from '../ui/page.tsx';
import { EmptyState, Loaded } from '../ui/states.tsx';
import { Table } from '../ui/table.tsx';
import { useMessages } from './messages.ts';
import { NewServerDialog } from './new-server-dialog.tsx';
import { ServerRow } from './server-row.tsx';
import { type Server, useServers } from './use-servers.ts';

const ImportDialog = lazy(() => import('../imports/import-dialog.tsx'));

function ServerTable({ servers, search }: { servers: Server[]; search: string }) {
  const t = useMessages();
  const common = useCommon();
  const activity = useApi('GET /api/activity', {}, { refetchInterval: 5000 }).data;
  const wanted = search.trim().toLowerCase();
  const tools = useApi('GET /api/tools', {}, { enabled: wanted !== '' }).data;
  const found = servers.filter(({ id, name }) =>
    [id, name, ...(tools?.[id] ?? [])].some((text) => text.toLowerCase().includes(wanted)),
  );
  if (found.length === 0) return <EmptyState icon={SearchX} title={t.noMatch} />;
  const columns = [
    { label: t.server },
    { label: t.health, className: 'w-22 max-sm:px-0 sm:w-30' },
    { label: t.calls, className: 'w-27 max-md:hidden' },
    { label: t.errors, className: 'w-27 max-md:hidden' },
    { label: t.latency, className: 'w-27 max-xl:hidden' },
    { label: common.actions, hideLabel: true, className: 'w-25 sm:w-39' },
  ];
  return (
    <Table label={t.title} columns={columns} className="min-w-0">
      {found.map((server) => (
        <ServerRow key={server.id} server={server} hours={activity?.[server.id]} />
      ))}
    </Table>
  );
}

export default function ServersPage() {
  const t = useMessages();
  const query = useServers();
  const [search, setSearch] = useState('');
  const [dialog, setDialog] = useState<'new' | 'import'>();
  const close = () => setDialog(undefined);
  const canImport = useCan('admin');
  const canCreate = useCan('editor');
  const buttons = (
    <>
      {canImport && (
        <Button icon={Import} onClick={() => setDialog('import')}>
          {t.import}
        </Button>
      )}
      {canCreate && (
        <Button variant="primary" icon={Plus} onClick={() => setDialog('new')}>
          {t.newServer}
        </Button>
      )}
    </>
  );
  const actions = Boolean(query.data?.length) && (
    <>
      <SearchInput
        label={t.search}
        className="w-56 max-sm:hidden"
        value={search}
        onChange={(event) => setSearch(event.target.value)}
      />
      {buttons}
    </>
  );
  return (
    <Page title={t.title} actions={actions}>
      <Loaded query={query}>
        {(servers) =>
          servers.length > 0 ? (
            <ServerTable servers={servers} search={search} />
          ) : (
            <EmptyState icon={Workflow} title={t.empty} description={t.emptyHint}>
              {buttons}
            </EmptyState>
          )
        }
      </Loaded>
      {dialog === 'new' && <NewServerDialog onClose={close} />}
      <Suspense>{dialog === 'import' && <ImportDialog onClose={close} />}</Suspense>
    </Page>
  );
}
