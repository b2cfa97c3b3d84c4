const STANDARD = `undefined NaN Infinity globalThis Object Function Array String Number Boolean BigInt Symbol Math JSON
  Date RegExp Map Set WeakMap WeakSet Promise Proxy Reflect Iterator Error AggregateError EvalError RangeError
  ReferenceError SyntaxError TypeError URIError ArrayBuffer DataView Int8Array Uint8Array Uint8ClampedArray Int16Array
  Uint16Array Int32Array Uint32Array BigInt64Array BigUint64Array Float32Array Float64Array parseInt parseFloat isNaN
  isFinite encodeURI encodeURIComponent decodeURI decodeURIComponent`;

const SUPPLIED = 'Intl console crypto atob btoa toBase64 fromBase64 toQueryString toZonedTime fromZonedTime';

/** The global names that expressions and code may use. */
export const BUILT_INS: ReadonlySet<string> = new Set(`${STANDARD} ${SUPPLIED}`.split(/\s+/));
