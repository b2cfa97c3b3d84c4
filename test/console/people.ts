import { addAccount, PASSWORD } from '../access/visitor.ts';
import { openPage } from '../support/browser.ts';

export const button = (scope, name) => scope.getByRole('button', { name, exact: true });

export const PHONE = { viewport: { width: 375, height: 667 }, hasTouch: true, isMobile: true };

/** Signs the page's browser in, as another tab would, without the page's knowing. */
export const switchAccount = (page, email) =>
  page.request.post('/api/session', { data: { email, password: PASSWORD }, headers: { 'x-patchbay-console': '1' } });

/** Makes an account with this role, and gives a page that is signed in to it and shows `path`. */
export async function openAs(served, role, path = '/', options = {}) {
  await addAccount(served, `${role}@example.com`, { role });
  const page = await openPage({ baseURL: served.url, ...options });
  await switchAccount(page, `${role}@example.com`);
  await page.goto(path);
  return page;
}

/** Two clicks at one place, the second after `between`, whatever is under the pointer by then. */
export async function doubleClick(page, target, between = async () => {}) {
  await target.hover();
  for (const clickCount of [1, 2]) {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
    if (clickCount === 1) await between();
  }
}

/** Collects the page's requests that are not reads, as `POST /api/keys`. */
export function watchActions(page) {
  const sent = [];
  page.on('request', (request) => {
    if (request.method() !== 'GET') sent.push(`${request.method()} ${new URL(request.url()).pathname}`);
  });
  return sent;
}

export const PAYMENTS = `name: Payments
tools:
  pay:
    confirm: true
    input: { type: object }
    result: Paid \${{ args.invoice }}.
`;

/** `front` includes from `desk`, which includes from `stock`. `report` calls one tool of `desk` that needs no other. */
export const LINKED = {
  'servers/stock.yaml': 'name: Stock\ntools:\n  get_level: { result: 7 }\n  wipe: { result: wiped }\n',
  'servers/desk.yaml': 'name: Desk\ninclude: [stock/*]\ntools:\n  hello: { result: hi }\n',
  'servers/front.yaml': 'name: Front\ninclude: [desk/get_*]\n',
  'servers/report.yaml': 'name: Report\ntools:\n  greet:\n    steps:\n      - call: { tool: desk/hello }\n',
  'servers/audit.yaml': 'name: Audit\ntools:\n  count:\n    steps:\n      - call: { tool: front/get_level }\n',
};
