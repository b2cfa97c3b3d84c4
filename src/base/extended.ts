/**
 * `{ ...base, ...more }`, for objects that are made in every call. On Node.js 20, a literal that begins with a spread and
 * then adds a key gets a hidden class of its own each time. That costs eight times as much, and slows all that reads it.
 */
export const extended = <Base extends object | undefined, More extends object | undefined>(base: Base, more: More) =>
  ({ __proto__: Object.prototype, ...base, ...more }) as NonNullable<Base> & NonNullable<More>;
