import { useApi } from '../api/hooks.ts';
import { CopyButton } from '../ui/copy-button.tsx';
import { Loaded } from '../ui/states.tsx';
import { useMessages } from './messages.ts';

function Address({ name, url, note }: { name: string; url: string; note: string }) {
  const t = useMessages();
  return (
    <li className="flex items-center gap-2 py-2 pr-2 pl-3">
      <div className="wrap-anywhere min-w-0 flex-1">
        <p className="font-medium">{name}</p>
        <p className="font-mono text-xs">{url}</p>
        <p className="text-muted text-xs">{note}</p>
      </div>
      <CopyButton text={url} label={t.copyAddressOf(name)} />
    </li>
  );
}

/** The MCP addresses that this person may use, each with what a client will meet there. */
export function Addresses() {
  const t = useMessages();
  return (
    <section className="flex max-w-3xl flex-col gap-2 px-5 py-4">
      <h2 className="font-semibold">{t.addresses}</h2>
      <Loaded query={useApi('GET /api/addresses', {})}>
        {({ all, servers }) => (
          <ul className="divide-y rounded-lg border">
            <Address
              name={t.allServers}
              url={all.url}
              note={all.welcome === 'open' ? t.onlyPublic : t.welcomes[all.welcome]}
            />
            {servers.map(({ id, name, url, welcome }) => (
              <Address key={id} name={name} url={url} note={t.welcomes[welcome]} />
            ))}
          </ul>
        )}
      </Loaded>
    </section>
  );
}
