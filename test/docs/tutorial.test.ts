import { test } from 'vitest';
import { followPage } from './follow-page.ts';

test('the tutorial does what it shows', { timeout: 120_000 }, async () => {
  await followPage('docs/tutorial.md');
});
