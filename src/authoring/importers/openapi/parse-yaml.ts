import { isScalar, isSeq, parseDocument, visit } from 'yaml';
import { ExactNumber, exactNumber } from '../../../base/exact-json.ts';

const VALUE_KEYS = ['enum', 'const', 'default', 'example'];

/** Keeps every digit of a long number, and the spelling of `1.10` or `007` where the schema says that it is text. */
export function parseYaml(text: string): unknown {
  const document = parseDocument(text.replace(/\r(?!\n)/g, '\n'), {
    uniqueKeys: false,
    merge: true,
    logLevel: 'error',
  });
  if (document.errors[0]) throw document.errors[0];
  visit(document, {
    Map(_, map) {
      if (map.get('type') !== 'string') return;
      for (const node of VALUE_KEYS.map((key) => map.get(key, true))) {
        for (const one of isSeq(node) ? node.items : [node])
          if (isScalar(one) && typeof one.value === 'number') one.value = one.source;
      }
    },
    Scalar(place, scalar) {
      if (typeof scalar.value !== 'number') return;
      const exact = exactNumber(scalar.source ?? '');
      if (exact instanceof ExactNumber) scalar.value = place === 'key' ? exact.digits : exact;
    },
  });
  return document.toJS({ maxAliasCount: 10_000 });
}
