/** The keys and indexes that lead to a value in a YAML file. */
export type Path = readonly (string | number)[];

/**
 * Reports a load error at a place in the file. `message` names the cause and `remedy` says what to do.
 * `line` counts from 1 within the text at `path`, for a fault inside a block of code.
 */
export type Report = (path: Path, message: string, remedy: string, line?: number) => void;
