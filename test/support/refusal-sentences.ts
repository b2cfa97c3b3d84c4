import { readdirSync, readFileSync } from 'node:fs';
import { parseAst } from 'rolldown/parseAst';

const SOURCE = new URL('../../src/', import.meta.url);
/** What makes an error, by the names that the server gives such functions. */
const MAKES_ERROR = /^(PatchbayError|refuse|refusal|invalid)$/;
const PART = '{}';

const childrenOf = (node) =>
  Object.values(node)
    .flat()
    .filter((child) => child?.type);
const nodesIn = (node) => [node, ...childrenOf(node).flatMap(nodesIn)];

/** Every text that an expression may give, with `{}` for what only the running program knows. */
function textsOf(node, constants) {
  const texts = (inner) => textsOf(inner, constants);
  const joined = (lists) => lists.reduce((heads, tails) => heads.flatMap((head) => tails.map((tail) => head + tail)));
  if (typeof node.value === 'string') return [node.value];
  if (node.type === 'ConditionalExpression') return [node.consequent, node.alternate].flatMap(texts);
  if (node.type === 'LogicalExpression')
    return [node.operator === '&&' ? '' : texts(node.left), texts(node.right)].flat();
  if (node.operator === '+' && node.left) return joined([node.left, node.right].map(texts));
  if (node.type === 'TemplateLiteral')
    return joined(
      node.quasis.flatMap(({ value }, at) => [
        [value.cooked],
        node.expressions[at] ? texts(node.expressions[at]) : [''],
      ]),
    );
  const declared =
    node.type === 'Identifier' && constants.findLast(({ id, end }) => id.name === node.name && end < node.start);
  return declared ? texts(declared.init) : [PART];
}

/** The sentences of the errors that the files under these paths of `src/` make, each with the first file that has it. */
export function refusalSentences(paths: string[]): Map<string, string> {
  const found = new Map();
  for (const file of readdirSync(SOURCE, { recursive: true }).sort()) {
    if (!/(?<!\.test)\.ts$/.test(file) || !paths.some((path) => file.startsWith(path))) continue;
    const nodes = nodesIn(parseAst(readFileSync(new URL(file, SOURCE), 'utf8'), { lang: 'ts' }));
    const constants = nodes.filter(({ type, init }) => type === 'VariableDeclarator' && init);
    const sentences = nodes
      .filter(({ callee }) => MAKES_ERROR.test(callee?.name ?? ''))
      .flatMap((call) => call.arguments.flatMap((argument) => textsOf(argument, constants)))
      .flatMap((text) => text.split(/(?<=[.?])\s+(?=[A-Z"{])|\n/))
      .map((sentence) => sentence.trim().replace(/^\{\} (?=[A-Z])|(?<=\.)\{\}$/, ''))
      .filter((sentence) => /[a-z] [a-z].*[.?:]$/i.test(sentence));
    for (const sentence of sentences) if (!found.has(sentence)) found.set(sentence, file);
  }
  return found;
}
