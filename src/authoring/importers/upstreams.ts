import { valueAt } from '../../base/value-paths.ts';
import { connectionKinds } from '../../workflow/connections/kinds.ts';
import type { Env } from '../../workflow/definition/surroundings.ts';
import { YamlFile } from '../../workflow/definition/yaml-file.ts';

/** The APIs, databases and services that a file leads to. A new password does not make one another. */
export function upstreamsOf(source: string, env: Env): string[] {
  const { data } = new YamlFile('', source);
  const addresses = Object.values(valueAt(data, ['connections']) ?? {}).flatMap((connection) =>
    connectionKinds.map(({ key }) => valueAt(connection, [key])),
  );
  const command = ['command', 'script', 'args'].flatMap((key) => valueAt(data, ['service', key]) ?? []);
  const expanded = (text: unknown): string =>
    String(text).replace(/\$\{\{\s*env\.(\w+).*?\}\}/g, (whole, name) => env[name] || whole);
  const places = [...addresses, valueAt(data, ['service', 'url'])].filter(Boolean).map((address) => {
    const url = URL.parse(expanded(address));
    return url ? url.host + url.pathname.replace(/\/$/, '') : expanded(address);
  });
  return command.length > 0 ? [...places, command.join(' ')] : places;
}
