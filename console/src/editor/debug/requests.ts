import { isPlainObject, type PlainObject, parseJson, writeJson } from '../../../../src/base/exact-json.ts';
import { renameBetween } from '../draft/renames.ts';
import { asMap } from '../forms/schema-shapes.ts';
import { exampleRequest } from './example-request.ts';

/** A tool that the panel can run. */
export interface Callable {
  key: string;
  name: string;
  input: PlainObject;
}

/** A request's text, with the tool's name and arguments as they were when it was written. */
export interface Prepared {
  text: string;
  name: string;
  fields: string[];
  /** The trigger whose event it was made from. */
  trigger?: string;
}

export const fieldsOf = ({ input }: Callable): string[] => Object.keys(asMap(input.properties));

export const prepare = (tool: Callable, text: string): Prepared => ({ text, name: tool.name, fields: fieldsOf(tool) });

export function readRequest(text: string): PlainObject | undefined {
  try {
    const request: unknown = parseJson(text);
    return isPlainObject(request) ? request : undefined;
  } catch {
    return undefined;
  }
}

/**
 * The request for a tool as it is now. It follows a rename of the tool or of an argument, and loses the arguments that
 * are no longer declared. What was never declared was put there on purpose, and stays.
 */
export function requestFor(tool: Callable, prepared: Prepared | undefined): string {
  if (!prepared) return writeJson(exampleRequest(tool.name, tool.input), 2);
  const fields = fieldsOf(tool);
  const gone = prepared.fields.filter((field) => !fields.includes(field));
  const request = gone.length > 0 || prepared.name !== tool.name ? readRequest(prepared.text) : undefined;
  if (!request) return prepared.text;
  const params = asMap(request.params);
  const [old, renamed] = renameBetween(prepared.fields, fields) ?? [];
  const args = Object.entries(asMap(params.arguments)).flatMap(([field, value]) =>
    field === old ? [[renamed, value]] : gone.includes(field) ? [] : [[field, value]],
  );
  const name = params.name === prepared.name ? tool.name : params.name;
  return writeJson({ ...request, params: { ...params, name, arguments: Object.fromEntries(args) } }, 2);
}

/** What the panel remembers, by the tools' keys. */
export interface Session {
  chosen: string | undefined;
  /** The tool of the run that is shown. */
  ran: string | undefined;
  /** The trigger that this run stood for. */
  ranFor?: string;
  requests: ReadonlyMap<string, Prepared>;
}

export function followRenames(
  { chosen, ran, requests, ...rest }: Session,
  renamed: ReadonlyMap<string, string>,
): Session {
  const now = (key: string) => renamed.get(key) ?? key;
  return {
    ...rest,
    chosen: chosen && now(chosen),
    ran: ran && now(ran),
    requests: new Map([...requests].map(([key, prepared]) => [now(key), prepared])),
  };
}

/** A tool that was chosen and is gone has no stand-in: running another would have real effects. */
export const toolToRun = (tools: Callable[], { chosen }: Session): Callable | undefined =>
  chosen === undefined ? tools[0] : tools.find(({ key }) => key === chosen);
