/** The workspace's secret and, while it is being replaced, the other one too. Any of them opens and verifies. */
export class Keyring {
  /** The newest first. */
  readonly secrets: readonly [string, ...string[]];
  /** The one that seals and signs. It stays the old one until every process is known to hold the new one. */
  current: string;

  constructor(newest: string, previous?: string) {
    this.secrets = previous && previous !== newest ? [newest, previous] : [newest];
    this.current = previous || newest;
  }
}
