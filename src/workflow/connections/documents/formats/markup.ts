import { DomUtils, parseDocument } from 'htmlparser2';

type Document = ReturnType<typeof parseDocument>;
export type Node = Document['children'][number];
export type Element = ReturnType<typeof DomUtils.findAll>[number];

export const { textContent } = DomUtils;
export const isElement = (node: Node): node is Element => 'attribs' in node;

/** An XML name without its prefix, which each program chooses for itself. */
export const nameOf = ({ name }: Element): string => name.slice(name.indexOf(':') + 1);

export function attribute(element: Element | undefined, name: string): string | undefined {
  const attributes = element?.attribs ?? {};
  const prefixed = Object.keys(attributes).find((key) => key.endsWith(`:${name}`));
  return attributes[prefixed ?? name];
}

export const childrenOf = (parent: Element | undefined, name?: string): Element[] =>
  parent?.children.filter(isElement).filter((child) => !name || nameOf(child) === name) ?? [];

/** The first element at this path of names. */
export const childAt = (parent: Element | undefined, ...path: string[]): Element | undefined =>
  path.reduce((element, name) => childrenOf(element, name)[0], parent);

/** Word keeps each setting in the `val` of an element. */
export const valueAt = (element: Element | undefined, ...path: string[]): string | undefined =>
  attribute(childAt(element, ...path), 'val');

/** The outermost elements with one of these names, at any depth. */
export const elementsIn = (parent: Element | undefined, ...names: string[]): Element[] =>
  childrenOf(parent).flatMap((child) => (names.includes(nameOf(child)) ? child : elementsIn(child, ...names)));

export const parseXml = (xml: string): Element | undefined =>
  parseDocument(xml, { xmlMode: true }).children.find(isElement);
