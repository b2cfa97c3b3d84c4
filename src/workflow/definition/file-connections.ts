import type { PlainObject } from '../../base/exact-json.ts';
import { suggestName } from '../../base/nearest-name.ts';
import type { Connection, ConnectionKind, OpenConnection } from '../connections/connection.ts';
import { ConnectionHealth } from '../connections/connection-health.ts';
import { compileEnvSettings, type EnvSettings } from './env-settings.ts';
import type { Surroundings } from './surroundings.ts';
import type { YamlFile } from './yaml-file.ts';

/** An entry under `connections`. */
export class FileConnection implements Connection {
  readonly name: string;
  readonly kind: ConnectionKind;
  readonly settings: EnvSettings<unknown>;
  readonly health: ConnectionHealth;
  readonly isPersonal: boolean;
  readonly #surroundings: Surroundings;
  readonly #file: string;
  #opened: OpenConnection | undefined;

  constructor(
    name: string,
    kind: ConnectionKind,
    settings: EnvSettings<unknown>,
    surroundings: Surroundings,
    file: string,
    isPersonal: boolean,
  ) {
    this.isPersonal = isPersonal;
    this.health = new ConnectionHealth(isPersonal);
    this.#file = file;
    this.name = name;
    this.kind = kind;
    this.settings = settings;
    this.#surroundings = surroundings;
  }

  get(): OpenConnection {
    if (this.#opened) return this.#opened;
    const { workspaceDir, limits, embedder, secrets } = this.#surroundings;
    const addSecret = (value: string, { passing = false } = {}): void =>
      passing ? secrets.addPassing(value, this) : secrets.add(value, undefined, this.#file);
    this.#opened = this.kind.open(this.settings.resolve(), {
      name: this.name,
      workspaceDir,
      limits,
      embedder,
      addSecret,
    });
    return this.#opened;
  }

  async close(): Promise<void> {
    const opened = this.#opened;
    this.#opened = undefined;
    await opened?.close();
  }
}

/** An entry whose kind cannot be told maps to `undefined`, so that steps using it add no second error. */
export async function loadConnections(
  entries: Record<string, PlainObject>,
  connectionKinds: readonly ConnectionKind[],
  file: YamlFile,
  surroundings: Surroundings,
): Promise<Map<string, FileConnection | undefined>> {
  const connections = new Map<string, FileConnection | undefined>();
  for (const [name, raw] of Object.entries(entries)) {
    const path = ['connections', name];
    const kind = connectionKinds.find(({ key }) => key in raw);
    if (kind) {
      const settings = await compileEnvSettings(kind.settings, raw, path, file, surroundings);
      connections.set(
        name,
        new FileConnection(name, kind, settings, surroundings, file.name, !!kind.isPersonal?.(raw)),
      );
    } else {
      const keys = connectionKinds.map(({ key }) => key);
      file.report(
        path,
        `The connection "${name}" does not say its kind.`,
        suggestName(Object.keys(raw)[0] ?? '', keys),
      );
      connections.set(name, undefined);
    }
  }
  return connections;
}
