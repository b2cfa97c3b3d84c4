/** With one of these, `properties` is not the whole list. */
export const ADMITS_MORE = [
  'additionalProperties',
  'unevaluatedProperties',
  'patternProperties',
  'allOf',
  'anyOf',
  'oneOf',
  'if',
  '$ref',
];
