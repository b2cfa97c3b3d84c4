import { suggestName } from '../base/nearest-name.ts';
import type { PlainObject } from '../base/plain-object.ts';
import { Secrets } from '../base/secrets.ts';
import type { Connection, ConnectionKind, ConnectionTypes } from '../connections/connection.ts';
import { connectionKinds } from '../connections/kinds.ts';
import { compileEnvSettings, type EnvSettings } from './env-settings.ts';
import type { Surroundings } from './surroundings.ts';
import type { YamlFile } from './yaml-file.ts';

const CREDENTIAL_VARIABLE = /(key|token|secret|password)$/i;
/** A shorter credential may be an ordinary word, and masking that would garble results. */
const SHORTEST_MASKED_IN_REPLIES = 12;

type Opened = ConnectionTypes[keyof ConnectionTypes];

/** An entry under `connections`. */
export class FileConnection implements Connection {
  readonly name: string;
  readonly kind: ConnectionKind;
  readonly settings: EnvSettings<unknown>;
  readonly #surroundings: Surroundings;
  readonly #credentials = new Secrets(SHORTEST_MASKED_IN_REPLIES);
  #opened: Opened | undefined;

  constructor(name: string, kind: ConnectionKind, settings: EnvSettings<unknown>, surroundings: Surroundings) {
    this.name = name;
    this.kind = kind;
    this.settings = settings;
    this.#surroundings = surroundings;
  }

  get(): Opened {
    if (this.#opened) return this.#opened;
    const { workspaceDir, limits, secrets } = this.#surroundings;
    const addSecret = (value: string, { passing = false, doubtful = false } = {}): void => {
      for (const kept of doubtful ? [secrets] : [secrets, this.#credentials]) {
        if (passing) kept.addPassing(value, this);
        else kept.add(value);
      }
    };
    for (const [name, value] of Object.entries(this.settings.variables))
      if (CREDENTIAL_VARIABLE.test(name)) this.#credentials.addVariable(name, value);
    this.#opened = this.kind.open(this.settings.resolve(), { name: this.name, workspaceDir, limits, addSecret });
    return this.#opened;
  }

  withoutCredentials<Value>(reply: Value): Value {
    return this.#credentials.maskIfNeeded(reply);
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
  file: YamlFile,
  surroundings: Surroundings,
): Promise<Map<string, FileConnection | undefined>> {
  const connections = new Map<string, FileConnection | undefined>();
  for (const [name, raw] of Object.entries(entries)) {
    const path = ['connections', name];
    const kind = connectionKinds.find(({ key }) => key in raw);
    if (kind) {
      const settings = await compileEnvSettings(kind.settings, raw, path, file, surroundings);
      connections.set(name, new FileConnection(name, kind, settings, surroundings));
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
