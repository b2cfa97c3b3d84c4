// Writes docs/steps.md from the built step schemas, so build first.
import { writeFileSync } from 'node:fs';
import { stepReference } from '../dist/workflow/definition/step-reference.js';

writeFileSync(new URL('../docs/steps.md', import.meta.url), stepReference());
