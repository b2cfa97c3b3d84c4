import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { addAccount, PASSWORD } from '../access/visitor.ts';
import { openConsole } from '../support/browser.ts';
import { serveWorkspace } from '../support/serve.ts';

/** The editor of `servers/<id>.yaml` in a browser, on a served workspace with these files. */
export async function openEditor(files, path, options = {}) {
  const served = await serveWorkspace(files, { allowProblems: true });
  const page = await openConsole(served, path, options);
  async function signInAs(role, next) {
    const data = { email: `${role}@example.com`, password: PASSWORD };
    await addAccount(served, data.email, { role });
    // An open page would notice the new session and reload by itself.
    await page.goto('about:blank');
    await page.request.post('/api/session', { data, headers: { 'x-patchbay-console': '1' } });
    await page.goto(next);
  }
  return { ...served, ...editorOn(page), signInAs, read: (name) => readFileSync(join(served.dir, name), 'utf8') };
}

export function editorOn(page) {
  const canvas = page.getByRole('region', { name: 'Canvas' });
  const dialog = page.getByRole('dialog');
  const button = (name, within = page) => within.getByRole('button', { name, exact: true });
  return {
    page,
    canvas,
    dialog,
    button,
    debug: page.getByRole('region', { name: 'Debug' }),
    field: (name, within = page) => within.getByRole('textbox', { name, exact: true }),
    card: (...path) => canvas.locator(`[data-card='${JSON.stringify(path)}']`),
    async save() {
      await button('Save').click();
      await button('Publish').click();
      await dialog.waitFor({ state: 'detached' });
    },
  };
}
