import { describe, expect, it } from 'vitest';
import { applyEdits } from '../../../../src/authoring/edit/apply-edits.ts';
import { findCredentials } from '../../../../src/authoring/edit/credentials.ts';
import { allForms } from '../../../../src/serve/api/editor/form-routes.ts';
import { readData } from './draft.ts';
import { isMovable, moveCredential } from './move-credential.ts';
import { outlineOf } from './outline.ts';
import { followArgumentRename, renameFlow, renameLoopItem, takenInLoop } from './renames.ts';
import { renameMembers, renameVariable, rewriteScripts } from './script-names.ts';

const forms = allForms();
const read = (source) => ({ data: readData(source), flows: outlineOf(readData(source), forms) });

describe('scripts', () => {
  const rewritten = (step, rewrite) =>
    rewriteScripts([step], ['steps'], rewrite, forms)[0]?.value ?? Object.values(step)[0];
  const city = (name) => renameMembers('args', new Map([['city', name]]));

  it.each([
    ['${{ args.city }} and ${{ args?.city.trim() }}', '${{ args.town }} and ${{ args?.town.trim() }}'],
    ['${{ args["city"] + `${args.city}` }}', '${{ args.town + `${args.town}` }}'],
    ["${{ { a: { b: '}}' + args.city }} }}", "${{ { a: { b: '}}' + args.town }} }}"],
    ["args.city ${{ 'args.city' + args.cityName + steps.args.city + [1].map((args) => args.city) }}"],
  ])('renames an argument in %s', (before, after = before) => {
    expect(rewritten({ set: before }, city('town'))).toBe(after);
  });

  it('renames to a name that needs quotes, and in TypeScript that takes its arguments apart', () => {
    expect(rewritten({ set: '${{ args.city + args?.city }}' }, city('my town'))).toBe(
      "${{ args['my town'] + args?.['my town'] }}",
    );
    expect(
      rewritten({ code: 'const { city }: any = args; const { city: c } = args; return city + c' }, city('城市')),
    ).toBe('const { 城市: city }: any = args; const { 城市: c } = args; return city + c');
  });

  it('renames a variable, but not a member, a key or a local of that name', () => {
    const code = 'return [item.item, { item }, { item: 1 }, list.map((item) => item), "item"]';
    expect(rewritten({ code }, renameVariable('item', 'row'))).toBe(
      'return [row.item, { item: row }, { item: 1 }, list.map((item) => item), "item"]',
    );
  });
});

const SHOP = `sensitive: [card]
toolRules:
  pay: { rateLimit: 1/s }
tools:
  pay:
    input: { type: object, properties: { card: { type: string } } }
    steps:
      - each:
          in: \${{ args.card.split('') }}
          steps:
            - set: \${{ item + request.params.arguments.card }}
            - each:
                in: \${{ [item] }}
                steps:
                  - set: \${{ [item].map((each) => each) }}
  twice:
    steps:
      - call: { tool: shop/pay, args: { card: "\${{ args.card }}" } }
      - call: { tool: bank/pay, args: { card: x } }
`;
const PAY = { server: 'shop', names: ['pay'] };

it("takes a tool's steps, its callers and its masking along with an argument's name", () => {
  const source = SHOP.replace('{ card: { type', '{ number: { type');
  const { data, flows } = read(source);
  expect(applyEdits(source, followArgumentRename(data, flows[0], PAY, readData(SHOP).tools.pay, forms))).toBe(
    source
      .replace('args.card.split', 'args.number.split')
      .replace('arguments.card', 'arguments.number')
      .replace('{ card: "', '{ number: "')
      .replace('    steps:', '    sensitive: [number]\n    steps:'),
  );
});

it("takes a trigger's arguments along with an argument's name", () => {
  const triggers = `triggers:
  own: { schedule: '0 8 * * *', tool: pay, args: { card: x } }
  other: { schedule: '0 8 * * *', tool: twice, args: { card: x } }
`;
  const source = SHOP.replace('{ card: { type', '{ number: { type') + triggers;
  const { data, flows } = read(source);
  const renamed = applyEdits(source, followArgumentRename(data, flows[0], PAY, readData(SHOP).tools.pay, forms));
  expect(renamed).toContain(triggers.replace('card', 'number'));
});

it("takes calls and rules along with a tool's name", () => {
  const { data, flows } = read(SHOP);
  expect(applyEdits(SHOP, renameFlow(data, flows[0], PAY, 'charge', forms).edits)).toBe(
    SHOP.replaceAll('  pay:', '  charge:').replace('shop/pay', 'shop/charge'),
  );
});

it("renames a loop's item, except where an inner loop has its own", () => {
  const { data, flows } = read(SHOP);
  const [loop] = flows[0].steps;
  expect(applyEdits(SHOP, renameLoopItem(data, loop, 'digit', forms).edits)).toBe(
    SHOP.replace("('') }}\n", "('') }}\n          as: digit\n")
      .replace('{ item +', '{ digit +')
      .replace('[item] }}', '[digit] }}'),
  );
  expect(takenInLoop(loop, forms)).toEqual(expect.arrayContaining(['each', 'args']));
});

describe('moving a credential to .env', () => {
  const KEYED = { connection: 'api', headers: { Authorization: 'Bearer abc' } };
  const MOVED = { http: 'http://a.test', headers: { Authorization: 'Bearer ${{ env.KEY }}' } };
  function move(connections, ...requests) {
    const source = applyEdits('', [
      { op: 'set', path: [], value: { connections, tools: { a: { steps: requests.map((http) => ({ http })) } } } },
    ]);
    const data = readData(source);
    const [credential] = findCredentials(data, forms.written);
    if (!isMovable(data, credential, forms.written)) return undefined;
    const after = readData(applyEdits(source, moveCredential(data, forms, credential, 'KEY')));
    return [after.connections, ...after.tools.a.steps.map(({ http }) => http)];
  }
  const api = { http: 'http://a.test' };

  it('puts it on the connection when every step there sends it', () => {
    expect(move({ api }, KEYED, KEYED)).toEqual([{ api: MOVED }, { connection: 'api' }, { connection: 'api' }]);
  });

  it('makes no other step send it', () => {
    expect(move({ api }, KEYED, { connection: 'api' })).toEqual([
      { api, api_2: MOVED },
      { connection: 'api_2' },
      { connection: 'api' },
    ]);
  });

  it('makes a connection for a fixed host, and none for a host that a caller chooses', () => {
    const { headers } = KEYED;
    const url = 'http://a.test/${{ args.id }}';
    expect(move({}, { url, headers })).toEqual([{ api: MOVED }, { connection: 'api', url }]);
    expect(move({}, { url: 'http://a.test${{ args.id }}', headers })).toBeUndefined();
  });

  it("takes only the password out of a database's address", () => {
    expect(move({ db: { postgres: 'postgres://shop:shop@host/shop' } })).toEqual([
      { db: { postgres: 'postgres://shop:${{ env.KEY }}@host/shop' } },
    ]);
  });
});
