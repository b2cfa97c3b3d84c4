import { type EitherFFI, Lifetime, type QuickJSContext, type QuickJSHandle } from 'quickjs-emscripten-core';
import { binaryJson } from './binary-json.ts';

/** What each job, and each call of a script, needs of the engine. The library's handles would cost more than that work. */
export interface DirectCalls {
  hasJob(): boolean;
  runJob(): void;
  /** Calls a function with a text or with nothing, and gives its result as text. That is empty if memory ran out. */
  callWithText(called: QuickJSHandle, text?: string): string;
  /** The value of valid JSON. */
  newValue(json: string): QuickJSHandle;
}

interface Inside {
  ffi: EitherFFI;
  ctx: { value: never };
  rt: { value: never };
  module: { _malloc(bytes: number): number; _free(at: number): void };
}

/** It takes memory of the engine's, so it comes before the snapshot. */
export function directCalls(context: QuickJSContext, memory: { readonly buffer: ArrayBuffer }): DirectCalls {
  const { ffi, ctx, rt, module } = context as unknown as Inside;
  const [self, runtime, nothing] = [ctx.value, rt.value, context.undefined.value];
  const slot = module._malloc(Int32Array.BYTES_PER_ELEMENT) as never;
  let view = Buffer.from(memory.buffer);
  // A view is emptied when the memory grows.
  const bytes = (): Buffer => {
    if (view.length === 0) view = Buffer.from(memory.buffer);
    return view;
  };
  const allocate = (size: number): number => {
    const at = module._malloc(size);
    if (!at) throw new Error('out of memory');
    return at;
  };
  const newString = (text: string) => {
    const at = allocate(Buffer.byteLength(text) + 1);
    bytes()[at + bytes().write(text, at)] = 0;
    const value = ffi.QTS_NewString(self, at as never);
    module._free(at);
    return value;
  };
  return {
    hasJob: () => !!ffi.QTS_IsJobPending(runtime),
    runJob: () => ffi.QTS_FreeValuePointerRuntime(runtime, ffi.QTS_ExecutePendingJob(runtime, 1, slot) as never),
    callWithText(called, text) {
      const argument = text === undefined ? undefined : newString(text);
      if (argument) bytes().writeInt32LE(argument, slot);
      const result = ffi.QTS_Call(self, called.value, nothing, argument ? 1 : 0, slot) as never;
      const error = ffi.QTS_ResolveException(self, result);
      if (error) context.unwrapResult({ error: new Lifetime(error) as QuickJSHandle });
      const at = ffi.QTS_GetString(self, result);
      const given = at ? bytes().toString('utf8', at, bytes().indexOf(0, at)) : '';
      ffi.QTS_FreeCString(self, at);
      ffi.QTS_FreeValuePointer(self, result);
      if (argument) ffi.QTS_FreeValuePointer(self, argument);
      return given;
    },
    newValue(json) {
      const [keys, values] = binaryJson(json);
      const at = allocate(keys.length + values.length);
      bytes().set(keys, at);
      bytes().set(values, at + keys.length);
      const buffer = ffi.QTS_NewArrayBuffer(self, at as never, keys.length + values.length);
      const value = ffi.QTS_bjson_decode(self, buffer);
      ffi.QTS_FreeValuePointer(self, buffer);
      const error = value && ffi.QTS_ResolveException(self, value);
      if (value && !error) return new Lifetime(value) as QuickJSHandle;
      // With no memory left, the engine may be unable to say why.
      const said = error ? context.getString(new Lifetime(error) as QuickJSHandle) : '';
      throw new Error(said.includes('stack overflow') ? 'stack overflow' : 'out of memory');
    },
  };
}
