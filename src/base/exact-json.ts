// PLACEHOLDER

/** A decimal as a number when no digit is lost, and as text otherwise. */
export declare function exactNumber(digits: string): number | string;
/** JSON.parse, with each number read as `exactNumber` does. */
export declare function parseExactJson(text: string): unknown;
