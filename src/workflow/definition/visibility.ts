// Shared with the browser, so it imports nothing.

/**
 * The step ids and variables that an expression can name at one point of a workflow. The compiler and the editor each
 * walk the steps in order with one of these. `Owner` is whatever they want back for a name: its step, or nothing.
 */
export class Visibility<Owner = undefined> {
  readonly steps: Map<string, Owner>;
  /** Each with the block that brings it in. */
  readonly variables: ReadonlyMap<string, Owner>;
  readonly #own: string[] = [];
  /** Ids given in the passes of a loop stay there. */
  readonly #isLoop: boolean;

  constructor(outer?: Visibility<Owner>, variable?: readonly [name: string, block: Owner]) {
    this.steps = new Map(outer?.steps);
    this.variables = new Map([...(outer?.variables ?? []), ...(variable ? [variable] : [])]);
    this.#isLoop = !!variable;
  }

  /** For one list inside a block. It sees the steps before the block, but not other lists, which may not have run. */
  branch(variable?: readonly [name: string, block: Owner]): Visibility<Owner> {
    return new Visibility(this, variable);
  }

  /** Call it when a step has ended. Gives false if the id is taken. */
  declare(id: string, step: Owner): boolean {
    const isFree = !this.steps.has(id);
    if (isFree) this.#own.push(id);
    this.steps.set(id, step);
    return isFree;
  }

  /** Call it when a block has ended, to let later steps see into it. Gives the ids that two of its lists both use. */
  join(branches: readonly Visibility<Owner>[]): { id: string; branch: number }[] {
    return branches.flatMap((inner, branch) =>
      inner.#isLoop
        ? []
        : inner.#own.filter((id) => !this.declare(id, inner.steps.get(id) as Owner)).map((id) => ({ id, branch })),
    );
  }
}
