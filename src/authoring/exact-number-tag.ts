import type { ScalarTag } from 'yaml';
import { ExactNumber } from '../base/exact-json.ts';

/** Writes a number that a double cannot hold into YAML with all its digits. */
export const EXACT_NUMBER_TAG: ScalarTag = {
  tag: 'tag:yaml.org,2002:float',
  default: true,
  identify: (value) => value instanceof ExactNumber,
  resolve: (digits) => new ExactNumber(digits),
  stringify: ({ value }) => String(value),
};
