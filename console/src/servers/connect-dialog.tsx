import { ExternalLink, KeyRound } from 'lucide-react';
import { Tabs } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import {
  CLIENT_NAMES,
  type ClientName,
  type ClientTransport,
  clientConfig,
  clientTitle,
  type ServerAddress,
} from '../../../src/clients/client-config.ts';
import { useAction, useApi } from '../api/hooks.ts';
import { useCan } from '../session/use-session.ts';
import { createPreference } from '../theme/preference.ts';
import { Button, buttonClass } from '../ui/button.tsx';
import { CodeBlock } from '../ui/copy-button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Loaded, Notice } from '../ui/states.tsx';
import { Segmented } from '../ui/tabs.tsx';
import { useClientWording } from './client-wording.ts';
import { useMessages } from './messages.ts';

const lastClient = createPreference('client', CLIENT_NAMES, 'cline');

function Labelled({ label, children }: { label: ReactNode; children: ReactNode }) {
  return (
    <div className="flex flex-col gap-1.5">
      <p className="wrap-anywhere font-medium text-xs">{label}</p>
      {children}
    </div>
  );
}

function Instructions({ client, address }: { client: ClientName; address: ServerAddress }) {
  const t = useMessages();
  const canMakeKey = useCan('admin');
  const [transport, setTransport] = useState<ClientTransport>('http');
  const makeKey = useAction('POST /api/keys', { refresh: ['GET /api/keys'] });
  const wording = useClientWording()?.[client];
  const config = { ...clientConfig(client, { ...address, transport, key: makeKey.data?.key }), ...wording };
  const takesAddress = clientConfig(client, address).transport === 'http';
  const isRemote = config.transport === 'http';

  function createKey(): void {
    const name = `${address.id}-${client}-${Math.random().toString(36).slice(2, 6)}`;
    makeKey.mutate({ body: { name, allow: [`${address.id}/*`] } });
  }

  const keyButton = canMakeKey && (
    <Button size="sm" icon={KeyRound} busy={makeKey.isPending} onClick={createKey}>
      {t.createKey}
    </Button>
  );
  return (
    <>
      <div className="flex justify-between gap-2 empty:hidden">
        {takesAddress && (
          <Segmented
            label={t.transport}
            value={transport}
            onChange={setTransport}
            options={[
              { value: 'http', label: t.overHttp },
              { value: 'stdio', label: t.overStdio },
            ]}
          />
        )}
        {config.link && (
          <a href={config.link} className={buttonClass({ variant: 'primary' })}>
            <ExternalLink />
            {t.install(config.title)}
          </a>
        )}
      </div>
      {isRemote && makeKey.data && <Notice tone="ok">{t.keyMade(makeKey.data.name)}</Notice>}
      {isRemote && address.isPrivate && !makeKey.data && (
        <Notice action={keyButton}>{canMakeKey ? t.needsKey : t.askForKey}</Notice>
      )}
      {!takesAddress && config.notes.map((note) => <Notice key={note}>{note}</Notice>)}
      {config.command && (
        <Labelled label={t.command}>
          <CodeBlock text={config.command} />
        </Labelled>
      )}
      <Labelled
        label={
          <>
            {config.command ? t.orSnippet : t.snippet} <span className="font-normal text-muted">{config.location}</span>
          </>
        }
      >
        <CodeBlock text={config.snippet} />
      </Labelled>
    </>
  );
}

export function ConnectDialog({ server, onClose }: { server: string; onClose(): void }) {
  const t = useMessages();
  const client = lastClient.useValue();
  const query = useApi('GET /api/servers/:id/address', { params: { id: server } });
  return (
    <Dialog size="lg" title={t.connectTitle(query.data?.name ?? server)} onClose={onClose}>
      <Loaded query={query}>
        {(address) => (
          <>
            <Labelled label={t.address}>
              <CodeBlock text={address.url} />
            </Labelled>
            <Tabs.Root
              orientation="vertical"
              value={client}
              onValueChange={(next) => lastClient.set(next as ClientName)}
              className="flex min-h-80 gap-5"
            >
              <Tabs.List aria-label={t.client} className="flex w-36 shrink-0 flex-col gap-0.5">
                {CLIENT_NAMES.map((name) => (
                  <Tabs.Trigger
                    key={name}
                    value={name}
                    className="h-8 rounded-md px-2.5 text-left font-medium text-muted hover:bg-subtle data-[state=active]:bg-hover data-[state=active]:text-ink"
                  >
                    {clientTitle(name)}
                  </Tabs.Trigger>
                ))}
              </Tabs.List>
              {/* One panel serves every client, so a key made for one stays filled in for the others. */}
              <Tabs.Content value={client} className="flex min-w-0 flex-1 flex-col gap-3">
                <Instructions client={client} address={address} />
              </Tabs.Content>
            </Tabs.Root>
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
