import { ExternalLink, KeyRound } from 'lucide-react';
import { Tabs } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import {
  CLIENT_NAMES,
  type ClientName,
  type ClientTransport,
  clientConfig,
  clientTitle,
} from '../../../src/authoring/clients/client-config.ts';
import { useAction, useApi } from '../api/hooks.ts';
import type { ApiResult } from '../api/types.ts';
import { useCan } from '../session/use-session.ts';
import { createPreference } from '../theme/preference.ts';
import { Button, buttonClass } from '../ui/button.tsx';
import { CodeBlock } from '../ui/copy-button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Loaded, Notice } from '../ui/states.tsx';
import { Segmented } from '../ui/tabs.tsx';
import { useClientWording } from './client-wording.ts';
import { useMessages } from './messages.ts';

type Address = ApiResult<'GET /api/servers/:id/address'>;

const lastClient = createPreference('client', CLIENT_NAMES, 'cline');

function Labelled({ label, children }: { label: ReactNode; children: ReactNode }) {
  return (
    <div className="flex flex-col gap-1.5">
      <p className="wrap-anywhere font-medium text-xs">{label}</p>
      {children}
    </div>
  );
}

/** One key for the dialog, whichever client it is shown for. */
function useNewKey() {
  const [suffix] = useState(() => Math.random().toString(36).slice(2, 6));
  const action = useAction('POST /api/keys', { refresh: ['GET /api/keys'] });
  const create = ({ id, allow }: Address, client: ClientName) =>
    action.mutate({ body: { name: `${id}-${client}-${suffix}`, allow } });
  return { made: action.data, isPending: action.isPending, create };
}

interface InstructionsProps {
  client: ClientName;
  address: Address;
  newKey: ReturnType<typeof useNewKey>;
}

function Instructions({ client, address, newKey }: InstructionsProps) {
  const t = useMessages();
  const canMakeKey = useCan('admin');
  const [transport, setTransport] = useState<ClientTransport>('http');
  const english = clientConfig(client, { ...address, transport, key: newKey.made?.key });
  const isConnector = english.route === 'connector';
  const config = { ...english, ...useClientWording()?.[isConnector ? 'connector' : client] };
  const takesAddress = clientConfig(client, address).transport === 'http';
  const isRemote = config.transport === 'http';
  const { tools, restrictedTools } = address;
  const isKeyOfUse = restrictedTools === 0 || restrictedTools < tools;
  const included = address.allow.slice(1).join(', ');
  const keyButton = canMakeKey && (
    <Button size="sm" icon={KeyRound} busy={newKey.isPending} onClick={() => newKey.create(address, client)}>
      {t.createKey}
    </Button>
  );
  return (
    <>
      <div className="flex flex-wrap justify-between gap-2 empty:hidden">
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
      {isRemote && newKey.made && (
        <Notice tone="ok">
          {t.keyMade(newKey.made.name)} {included && t.alsoReaches(included)}
        </Notice>
      )}
      {isRemote && restrictedTools > 0 && <Notice tone="warn">{t.restricted(restrictedTools, tools)}</Notice>}
      {isRemote && address.isPrivate && isKeyOfUse && !newKey.made && !isConnector && (
        <Notice action={keyButton}>{canMakeKey ? t.needsKey : t.askForKey}</Notice>
      )}
      {isConnector && <Notice action={address.isPrivate && keyButton}>{config.notes.join(' ')}</Notice>}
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
  const query = useApi('GET /api/servers/:id/address', { params: { id: server } }, { gcTime: 0 });
  const newKey = useNewKey();
  return (
    <Dialog
      size="lg"
      persistent={newKey.isPending || Boolean(newKey.made)}
      title={t.connectTitle(query.data?.name ?? server)}
      onClose={onClose}
    >
      <Loaded query={query}>
        {(address) => (
          <>
            {address.isDisabled && <Notice tone="warn">{t.isDisabled}</Notice>}
            <Labelled label={t.address}>
              <CodeBlock text={address.url} />
            </Labelled>
            <Tabs.Root
              orientation="vertical"
              value={client}
              onValueChange={(next) => lastClient.set(next as ClientName)}
              className="flex min-h-80 gap-3 max-sm:flex-col sm:gap-5"
            >
              <Tabs.List aria-label={t.client} className="flex shrink-0 gap-0.5 max-sm:flex-wrap sm:w-36 sm:flex-col">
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
              <Tabs.Content value={client} className="flex min-w-0 flex-1 flex-col gap-3">
                <Instructions client={client} address={address} newKey={newKey} />
              </Tabs.Content>
            </Tabs.Root>
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
