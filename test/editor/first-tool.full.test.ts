import { expect, it, onTestFinished } from 'vitest';
import { expectAccessible } from '../support/browser.ts';
import { startOpenMeteo } from '../support/open-meteo.ts';
import { connect } from '../support/serve.ts';
import { openEditor } from './open-editor.ts';

const NEW_YORK = {
  jsonrpc: '2.0',
  id: 1,
  method: 'tools/call',
  params: { name: 'Temperature query', arguments: { city: 'New York' } },
};

it('builds a tool on the canvas from nothing, debugs it, publishes it and finds its call', async () => {
  const meteo = await startOpenMeteo();
  onTestFinished(meteo.close);
  const { page, button, field, card, dialog, debug, read, key } = await openEditor({}, '/');
  await button('New server').first().click();
  await dialog.getByLabel('Name').fill('Weather');
  await button('Create').click();

  await card().waitFor();
  await button('Add a tool').click();
  await field('Name').fill('Temperature query');
  await field('Description').fill('The current temperature in a city.');
  await button('Add a field').click();
  await field('Field name').fill('city');
  await field('Field description').fill('city');
  await page.getByText('Clients call it temperature_query.').waitFor();
  await expectAccessible(page);

  async function addRequest(id) {
    await button('Add a step').last().click();
    await dialog.getByRole('option', { name: /HTTP request/ }).click();
    await field('Step name').fill(id);
  }
  async function addQuery(name, value) {
    await button('Add to Query').click();
    await page.keyboard.type(name);
    await page.keyboard.press('Tab');
    await field(`Query ${name}`).pressSequentially(value);
  }
  const complete = (label) => page.getByRole('option').filter({ hasText: label }).click();

  await addRequest('search');
  await button('New connection').click();
  await field('Address', dialog).fill(meteo.url);
  await button('Test the connection').click();
  await dialog.getByRole('status').waitFor();
  await expectAccessible(page);
  await button('Done').click();
  await field('Path').fill('/v1/search');
  await addQuery('name', 'args.');
  await complete('args.city');

  await button('Debug').click();
  await debug.getByRole('radio', { name: 'JSON-RPC' }).click();
  const filledIn = await field('Request').innerText();
  expect(JSON.parse(filledIn).params).toEqual({ name: 'temperature_query', arguments: { city: '' } });
  await field('Request').fill(JSON.stringify(NEW_YORK));
  await button('Run').click();
  await debug.getByText('Succeeded').waitFor();

  // The first run's output now completes and previews the next step's expressions.
  await addRequest('now');
  await field('Path').fill('/v1/forecast');
  await addQuery('latitude', '${{ steps.search.body.results[0].lat');
  await complete('latitude');
  await page.getByRole('status', { name: 'Its value in the last run' }).getByText('40.71').waitFor();
  await addQuery('longitude', '${{ steps.search.body.results[0].longitude }}');
  await addQuery('current', 'temperature_2m');
  await page.locator('#canvas').press('ArrowDown');
  await field('Result').fill('It is ${{ steps.now.body.current.temperature_2m }} °C in ${{ args.city }}.');
  await button('Run').click();
  await debug.getByText('It is 3.5 °C in New York.').waitFor();
  await expectAccessible(page);

  for (const node of [
    ['tools', 'Temperature query', 'steps', 1],
    ['tools', 'Temperature query', 'steps', 0],
    ['tools', 'Temperature query'],
    [],
  ]) {
    await page.locator('#canvas').press('ArrowUp');
    expect(await card(...node).getAttribute('data-status')).toBe('ok');
    if (node.length > 2) continue;
    await button('Copy', debug.getByRole('figure', { name: 'Output' }))
      .or(button('Copied', debug))
      .click();
    await expect
      .poll(async () => JSON.parse(await page.evaluate(() => navigator.clipboard.readText())))
      .toEqual(NEW_YORK);
  }
  expect(read('servers/weather.yaml')).toBe('name: Weather\n');

  await button('Save').click();
  await dialog.getByText('No problems found.').waitFor();
  await expectAccessible(page);
  await button('Publish').click();
  await page.getByText('Version 2 is live', { exact: true }).waitFor();
  expect(read('servers/weather.yaml')).toBe(`name: Weather

connections:
  api:
    http: ${meteo.url}

tools:
  Temperature query:
    description: The current temperature in a city.
    input:
      type: object
      properties:
        city:
          type: string
          description: city
      required: [city]
    steps:
      - id: search
        http:
          connection: api
          path: /v1/search
          query:
            name: \${{ args.city }}
      - id: now
        http:
          connection: api
          path: /v1/forecast
          query:
            latitude: \${{ steps.search.body.results[0].latitude }}
            longitude: \${{ steps.search.body.results[0].longitude }}
            current: temperature_2m
    result: It is \${{ steps.now.body.current.temperature_2m }} °C in \${{ args.city }}.
`);

  await page.getByRole('main').getByRole('link', { name: 'Workflows' }).click();
  await button('Copy the address').click();
  const client = await connect(await page.evaluate(() => navigator.clipboard.readText()), { key });
  const { content } = await client.callTool({ name: 'temperature_query', arguments: { city: 'Beijing' } });
  expect(content).toEqual([{ type: 'text', text: 'It is 9 °C in Beijing.' }]);

  await page.getByRole('navigation').getByRole('link', { name: 'Executions' }).click();
  const called = page.getByRole('row').filter({ hasText: 'Beijing' });
  expect(await called.innerText()).toMatch(/temperature_query.*modern-client/s);
  expect(await called.innerText()).toContain('Succeeded');
  expect(await called.innerText()).not.toContain('Debug');
  expect(await page.getByRole('row').filter({ hasText: 'New York' }).filter({ hasText: 'Debug' }).count()).toBe(2);
}, 90_000);
