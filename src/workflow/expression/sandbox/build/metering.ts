// QuickJS looks at the clock only between bytecodes, so one long built-in, such as a quadratic `includes` on a caller's
// text, could hold the thread for hours. This rewrites its WebAssembly so that every loop and bulk copy uses up fuel,
// and the clock is called whenever the fuel runs out. The clock then stops the engine by throwing.

import { STACK_POINTER } from '../engine-files.ts';

const SECTION = { import: 2, global: 6, export: 7, code: 10, data: 11 };
const OP = { loop: 0x03, if: 0x04, end: 0x0b, call: 0x10, drop: 0x1a, get: 0x23, set: 0x24, const: 0x41 };
const I32 = { type: 0x7f, lessThan: 0x48, subtract: 0x6b, shiftRight: 0x76 };
const KIND = { function: 0, memory: 2, global: 3 };
const HEADER_BYTES = 8;
const NO_RESULT = 0x40;
/** 32,768 turns of a loop, as a signed LEB128. */
const FULL_TANK = [0x80, 0x80, 0x02];

class Reader {
  readonly bytes: Uint8Array;
  at = 0;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
  }

  get done(): boolean {
    return this.at >= this.bytes.length;
  }

  byte(): number {
    return this.bytes[this.at++] ?? 0;
  }

  /** An unsigned LEB128. It also steps over a signed one. */
  number(): number {
    let value = 0;
    for (let shift = 0, byte = 0x80; byte & 0x80; shift += 7) {
      byte = this.byte();
      value |= (byte & 0x7f) << shift;
    }
    return value;
  }

  skipNumbers(count: number): void {
    for (let left = count; left > 0; left--) this.number();
  }

  sized(): Uint8Array {
    const length = this.number();
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }
}

const leb = (value: number): number[] => (value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...leb(value >>> 7)]);

function sized(pieces: Uint8Array[]): Uint8Array[] {
  return [Uint8Array.from(leb(pieces.reduce((sum, { length }) => sum + length, 0))), ...pieces];
}

function* sectionsOf(wasm: Uint8Array): Generator<[id: number, section: Reader]> {
  const reader = new Reader(new Uint8Array(wasm));
  reader.at = HEADER_BYTES;
  while (!reader.done) yield [reader.byte(), new Reader(reader.sized())];
}

/** Where the initialised data ends, and the first value of the stack's pointer, which is the first global. */
export function memoryMarks(wasm: Uint8Array): { dataEnd: number; stackTop: number } {
  const sections = new Map(sectionsOf(wasm));
  const constantAfter = (section: Reader, ...expected: number[]): number => {
    if (![...expected, OP.const].every((byte) => section.byte() === byte))
      throw new Error('QuickJS has a stack pointer or a data segment of an unknown form.');
    const value = section.number();
    section.byte();
    return value;
  };
  const [globals, data] = [sections.get(SECTION.global), sections.get(SECTION.data)] as [Reader, Reader];
  globals.number();
  let dataEnd = 0;
  for (let left = data.number(); left > 0; left--)
    dataEnd = Math.max(dataEnd, constantAfter(data, 0) + data.sized().length);
  return { dataEnd, stackTop: constantAfter(globals, I32.type, 1) };
}

/** `clockName` is an imported function that takes nothing and returns one number. */
export function addMetering(wasm: Uint8Array, clockName: string): Uint8Array {
  const output = [wasm.subarray(0, HEADER_BYTES)];
  let clock = -1;
  let fuel = -1;
  for (const [id, section] of sectionsOf(wasm)) {
    let pieces = [section.bytes];
    if (id === SECTION.import) clock = importedFunctions(section).indexOf(clockName);
    else if (id === SECTION.global) {
      fuel = new Reader(section.bytes).number();
      const counter = [I32.type, 1, OP.const, 0, OP.end];
      pieces = append(section, [counter, counter]);
    } else if (id === SECTION.export) {
      pieces = append(section, [[STACK_POINTER.length, ...Buffer.from(STACK_POINTER), KIND.global, 0]]);
    } else if (id === SECTION.code) pieces = meterFunctions(section, clock, fuel);
    output.push(Uint8Array.of(id), ...sized([Buffer.concat(pieces)]));
  }
  return Buffer.concat(output);
}

function append(section: Reader, entries: number[][]): Uint8Array[] {
  const count = Uint8Array.from(leb(section.number() + entries.length));
  return [count, section.bytes.subarray(section.at), Uint8Array.from(entries.flat())];
}

function importedFunctions(section: Reader): string[] {
  const names: string[] = [];
  for (let left = section.number(); left > 0; left--) {
    section.sized();
    const name = Buffer.from(section.sized()).toString();
    const kind = section.byte();
    if (kind === KIND.function) names.push(name);
    else if (kind !== KIND.memory) throw new Error(`QuickJS has an import of the unknown kind ${kind}.`);
    section.skipNumbers(kind === KIND.memory ? 3 : 1);
  }
  return names;
}

function meterFunctions(section: Reader, clock: number, fuel: number): Uint8Array[] {
  const size = fuel + 1;
  const spend = (amount: number[]): number[] => [OP.get, fuel, ...amount, I32.subtract, OP.set, fuel];
  const refuel = [OP.const, ...FULL_TANK, OP.set, fuel, OP.call, ...leb(clock), OP.drop];
  const whenEmpty = [OP.get, fuel, OP.const, 0, I32.lessThan, OP.if, NO_RESULT, ...refuel, OP.end];
  const inLoop = Uint8Array.from([...spend([OP.const, 1]), ...whenEmpty]);
  const beforeCopy = Uint8Array.from([
    OP.set,
    size,
    ...spend([OP.get, size, OP.const, 6, I32.shiftRight]),
    OP.get,
    size,
  ]);
  const output: Uint8Array[] = [Uint8Array.from(leb(section.number()))];
  while (!section.done) {
    const body = new Reader(section.sized());
    body.skipNumbers(2 * body.number());
    const pieces: Uint8Array[] = [];
    let copied = 0;
    while (!body.done) {
      const start = body.at;
      const opcode = skipInstruction(body);
      if (opcode !== OP.loop && opcode !== BULK_COPY) continue;
      const place = opcode === OP.loop ? body.at : start;
      pieces.push(body.bytes.subarray(copied, place), opcode === OP.loop ? inLoop : beforeCopy);
      copied = place;
    }
    output.push(...sized([...pieces, body.bytes.subarray(copied)]));
  }
  return output;
}

/** Stands for `memory.copy` and `memory.fill`, whose last operand is a size in bytes. */
const BULK_COPY = -1;

/** Steps over one instruction and gives its opcode. An unknown one is refused, since it could hide a loop. */
function skipInstruction(code: Reader): number {
  const opcode = code.byte();
  if ((opcode >= 0x20 && opcode <= 0x24) || (opcode >= 0x3f && opcode <= 0x42)) code.number();
  else if (opcode >= 0x45 && opcode <= 0xc4) return opcode;
  else if ((opcode >= 0x28 && opcode <= 0x3e) || opcode === 0x11) code.skipNumbers(2);
  else if ((opcode >= 0x02 && opcode <= 0x04) || opcode === 0x0c || opcode === 0x0d || opcode === 0x10) code.number();
  else if (opcode === 0x0e) code.skipNumbers(code.number() + 1);
  else if (opcode === 0x43 || opcode === 0x44) code.at += opcode === 0x43 ? 4 : 8;
  else if (opcode === 0xfc) {
    const variant = code.number();
    if (variant <= 7) return opcode;
    if (variant !== 10 && variant !== 11) throw new Error(`QuickJS has the unknown instruction 0xfc ${variant}.`);
    code.skipNumbers(variant === 10 ? 2 : 1);
    return BULK_COPY;
  } else if (opcode > 0x01 && opcode !== 0x0b && ![0x05, 0x0f, 0x1a, 0x1b].includes(opcode)) {
    throw new Error(`QuickJS has the unknown instruction ${opcode}.`);
  }
  return opcode;
}
