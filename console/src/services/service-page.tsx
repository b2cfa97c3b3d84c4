import { LogOut, Pencil, PowerOff, RotateCw } from 'lucide-react';
import { Link, Navigate, useParams } from 'react-router';
import { toast } from 'sonner';
import { useAction, useApi } from '../api/hooks.ts';
import { useFormat } from '../i18n/format.ts';
import { HealthBadge } from '../servers/health-badge.tsx';
import { ServerActions } from '../servers/server-actions.tsx';
import { type Server, useServers } from '../servers/use-servers.ts';
import { useCan } from '../session/use-session.ts';
import { Button, LinkButton } from '../ui/button.tsx';
import { Fact, Page } from '../ui/page.tsx';
import { EmptyState, Loaded, Notice } from '../ui/states.tsx';
import { HealthHistory, type Service, useService } from './health-history.tsx';
import { useMessages } from './messages.ts';
import { ServiceLog } from './service-log.tsx';

const TRANSPORTS = { stdio: 'stdio', http: 'Streamable HTTP', sse: 'SSE' };

function Trouble({ id, service: { health, signIn } }: { id: string; service: Service }) {
  const t = useMessages();
  const format = useFormat();
  const isAdmin = useCan('admin');
  const begin = useAction('POST /api/services/:id/oauth', { onSuccess: ({ url }) => location.assign(url) });
  if (signIn === 'needed') {
    const action = isAdmin && (
      <Button size="sm" variant="primary" busy={begin.isPending} onClick={() => begin.mutate({ params: { id } })}>
        {t.signIn}
      </Button>
    );
    return (
      <Notice tone="warn" action={action}>
        {t.needsSignIn}
      </Notice>
    );
  }
  if (health.status === 'healthy' || !health.lastError) return null;
  const edit = isAdmin && (
    <LinkButton size="sm" icon={Pencil} to={`/servers/${id}`}>
      {t.editSettings}
    </LinkButton>
  );
  return (
    <Notice tone={health.status === 'down' ? 'danger' : 'warn'} action={edit}>
      {health.lastError}
      {health.nextTry && <span className="block font-medium">{t.nextTry(format.time(health.nextTry))}</span>}
    </Notice>
  );
}

function Tools({ server }: { server: Server }) {
  const t = useMessages();
  const names = useApi('GET /api/tools', {}, { refetchInterval: 5000, staleTime: 0 }).data?.[server.id] ?? [];
  if (names.length === 0) return null;
  return (
    <section>
      <h2 className="mb-1.5 text-muted text-xs">{`${t.tools} · ${names.length}`}</h2>
      <div className="flex max-h-21 flex-wrap gap-1.5 overflow-y-auto">
        {names.map((tool) => (
          <Link
            key={tool}
            to={`/runs?${new URLSearchParams({ server: server.id, tool })}`}
            className="rounded-md border px-2 font-mono text-xs leading-5.5 hover:bg-hover"
          >
            {tool}
          </Link>
        ))}
      </div>
    </section>
  );
}

function Running({ server, service }: { server: Server; service: Service }) {
  const t = useMessages();
  const format = useFormat();
  const { connection, health, history } = service;
  const software = connection?.serverInfo;
  return (
    <>
      <Trouble id={server.id} service={service} />
      {connection && (
        <dl className="flex flex-wrap gap-x-8 gap-y-2">
          {software && <Fact label={t.software}>{`${software.name} ${software.version}`.slice(0, 50)}</Fact>}
          <Fact label={t.transport}>{TRANSPORTS[connection.transport]}</Fact>
          <Fact label={t.protocol}>{connection.protocolVersion}</Fact>
          {connection.pid && <Fact label={t.process}>{connection.pid}</Fact>}
          {health.latencyMs !== undefined && <Fact label={t.latency}>{format.duration(health.latencyMs)}</Fact>}
          {health.status === 'healthy' && health.lastError && (
            <Fact label={t.lastError}>
              <span title={health.lastError} className="truncate text-muted">
                {health.lastError}
              </span>
            </Fact>
          )}
        </dl>
      )}
      <section>
        <h2 className="mb-1.5 text-muted text-xs">{t.history}</h2>
        <HealthHistory samples={history} slots={120} className="h-7 max-sm:gap-px" />
      </section>
      {/* Mounted with the connection, so that a new service's tools are asked for as soon as it has any. */}
      <Tools key={String(Boolean(connection))} server={server} />
      <ServiceLog id={server.id} />
    </>
  );
}

function ServiceView({ server }: { server: Server }) {
  const t = useMessages();
  const query = useService(server, 1500);
  const params = { id: server.id };
  const isDisabled = server.health.status === 'disabled';
  const canRestart = useCan('editor') && !isDisabled;
  const canSignOut = useCan('admin') && query.data?.signIn === 'connected';
  const restart = useAction('POST /api/services/:id/restart', {
    refresh: ['GET /api/servers', 'GET /api/services/:id', 'GET /api/services/:id/logs'],
    onSuccess: () => toast(t.restarting),
  });
  const signOut = useAction('DELETE /api/services/:id/oauth', { refresh: ['GET /api/services/:id'] });
  const actions = (
    <>
      {canSignOut && (
        <Button icon={LogOut} busy={signOut.isPending} onClick={() => signOut.mutate({ params })}>
          {t.signOut}
        </Button>
      )}
      {canRestart && (
        <Button icon={RotateCw} busy={restart.isPending} onClick={() => restart.mutate({ params })}>
          {t.restart}
        </Button>
      )}
      <ServerActions server={server} />
    </>
  );
  return (
    <Page
      title={server.name}
      parent={{ label: t.title, to: '/services' }}
      badges={<HealthBadge status={server.health.status} />}
      actions={actions}
      className="gap-4 px-5 py-4"
    >
      {isDisabled ? (
        <EmptyState icon={PowerOff} title={t.disabled} description={t.disabledHint} />
      ) : (
        <Loaded query={query}>{(service) => <Running server={server} service={service} />}</Loaded>
      )}
    </Page>
  );
}

export default function ServicePage() {
  const { id } = useParams();
  return (
    <Loaded query={useServers()}>
      {(servers) => {
        const server = servers.find((each) => each.id === id && each.kind === 'service');
        return server ? <ServiceView server={server} /> : <Navigate replace to="/services" />;
      }}
    </Loaded>
  );
}
