import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { afterAll, expect, onTestFinished } from 'vitest';

const PROGRAMS = ['chromium', 'chromium-browser', 'google-chrome'];
/** Keeps Chromium from contacting anything by itself. */
const QUIET = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-domain-reliability',
  '--disable-sync',
  '--no-pings',
  '--no-proxy-server',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1',
];

function launchChromium() {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const executablePath = PROGRAMS.flatMap((program) => folders.map((folder) => join(folder, program))).find(existsSync);
  if (!executablePath) throw new Error(`These tests need one of ${PROGRAMS.join(', ')} on PATH.`);
  return chromium.launch({ executablePath, args: QUIET });
}

let browser: ReturnType<typeof launchChromium> | undefined;
afterAll(async () => (await browser)?.close());

/**
 * A page with no cookies, closed when the test ends. The test fails if the page throws, breaks its content security
 * policy or asks for anything that is not on this machine.
 */
export async function openPage(options = {}) {
  browser ??= launchChromium();
  const context = await (await browser).newContext({
    viewport: { width: 1280, height: 800 },
    locale: 'en-US',
    reducedMotion: 'reduce',
    permissions: ['clipboard-read', 'clipboard-write'],
    ...options,
  });
  context.setDefaultTimeout(20_000);
  const page = await context.newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on('console', (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
  page.on(
    'request',
    (request) =>
      /^https?:\/\/(?!(localhost|127\.0\.0\.1)[:/])/.test(request.url()) && faults.push(`Asked for ${request.url()}`),
  );
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  return page;
}

/** A page that is signed in with this admin key and shows `path`. `page.goto` then takes paths too. */
export async function openConsole({ url, key }, path = '/', options = {}) {
  const page = await openPage({ baseURL: url, ...options });
  const reply = await page.request.post('/api/session', { data: { key }, headers: { 'x-patchbay-console': '1' } });
  expect(reply.status(), await reply.text()).toBe(204);
  await page.goto(path);
  return page;
}

/** Picks an option in one of the console's selects. */
export async function choose(page, label, option) {
  await page.getByRole('combobox', { name: label, exact: true }).click();
  await page.getByRole('option', { name: option, exact: true }).click();
}

/** Fails on any serious or critical fault that axe finds in the page as it is now. */
export async function expectAccessible(page) {
  await page.evaluate(`window.axe || (() => { ${axe.source} })(); undefined`);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ['violations'], preload: false }));
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  expect(
    serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`)),
  ).toEqual([]);
}
