import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { allForms } from '../../../../src/serve/api/editor/form-routes.ts';
import { layOut } from '../canvas/layout.ts';
import {
  addConnection,
  addFlow,
  addStep,
  duplicateEntry,
  duplicateStep,
  moveNode,
  nudgeNode,
  removeNode,
} from './changes.ts';
import { Draft } from './draft.ts';
import { allSteps, flowAt, outlineOf, stepAt, visibleAt } from './outline.ts';
import { renameConnection, renameStep } from './renames.ts';

const forms = allForms();
const kind = (name) => forms.steps.find((form) => form.name === name);

const HEAD = `# The shop.
name: 'Shop'   # shown in clients

connections:
  db: { sqlite: ./shop.db }

tools:
  first:
    result: "one"  # quoted

`;
const ORDERS = `  orders:
    steps:
      # Newest first.
      - id: rows
        sql: { connection: db, query: select 1 }
      - id: loop
        each:
          in: \${{ steps.rows.rows }}
          as: row
          steps:
            - id: inner
              set: \${{ row }}
            - code: return steps.inner
      - switch:
          - when: \${{ steps.loop.length > 1 }}
            steps:
              - id: size
                set: many
          - else: []
    result: steps.rows is \${{ steps.rows?.rows }}
`;
const TAIL = `
  # The last one.
  last:
    result: >-
      folded
      text
`;

function open(source = HEAD + ORDERS + TAIL) {
  const draft = new Draft(source, [], (message) => expect.fail(message));
  const apply = (make) => {
    draft.change(({ data }) => {
      const flows = outlineOf(data, forms);
      return make({ data, flows, flow: flowAt(flows, ['tools', 'orders']) });
    });
    return draft.snapshot();
  };
  return { draft, apply };
}
const step = (...rest) => ['tools', 'orders', 'steps', ...rest];

describe('a gesture on the canvas', () => {
  it('renames a step in the expressions that read it, and not in plain text', () => {
    const { apply } = open();
    const rename = (id) => apply(({ data, flow }) => renameStep(data, flow, step(0), id, forms)).source;
    expect(rename('found')).toContain('result: steps.rows is ${{ steps.found?.rows }}');
    expect(rename('found-rows')).toContain("in: ${{ steps['found-rows'].rows }}");
    expect(rename('rows')).toBe(HEAD + ORDERS + TAIL);
  });

  it('gives a duplicated block new ids, which its own steps then read', () => {
    const { data } = open().apply(({ flow }) => duplicateStep(flow, stepAt(flow, step(1)), forms));
    const [, original, copy] = data.tools.orders.steps;
    expect(original.each.steps[1].code).toBe('return steps.inner');
    expect(copy).toMatchObject({
      id: 'loop_2',
      each: { steps: [{ id: 'inner_2' }, { code: 'return steps.inner_2' }] },
    });
  });

  it('renames a connection in the steps that use it', () => {
    const { source } = open().apply(({ flows }) => renameConnection(flows, 'db', 'shop'));
    expect(source).toBe(
      (HEAD + ORDERS + TAIL).replace('  db:', '  shop:').replace('connection: db', 'connection: shop'),
    );
  });

  it('writes a new file in the usual order, with the connection already chosen', () => {
    const { apply } = open('name: New\n');
    apply(({ data }) => addFlow(data, 'tools', forms));
    apply(({ data }) =>
      addConnection(
        data,
        forms.connections.find(({ key }) => key === 'sqlite'),
        forms,
      ),
    );
    const { data, selected } = apply(({ data, flows }) =>
      addStep(data, flows[0], ['tools', 'new_tool', 'steps', 0], kind('sql'), forms),
    );
    expect(Object.keys(data)).toEqual(['name', 'connections', 'tools']);
    expect(data.tools.new_tool.steps).toEqual([{ id: 'sql', sql: { connection: 'db', query: '' } }]);
    expect(selected).toEqual(['tools', 'new_tool', 'steps', 0]);
  });

  it("puts a tool's copy right after it", () => {
    const { data } = open().apply(({ data }) => duplicateEntry(data, ['tools', 'first']));
    expect(Object.keys(data.tools)).toEqual(['first', 'first_2', 'orders', 'last']);
  });
});

it('offers an expression only the steps and variables that it can read', () => {
  const [, { steps }] = outlineOf(open().draft.snapshot().data, forms);
  const seen = (path) => {
    const sight = visibleAt(steps, path);
    return [...sight.steps.keys(), ...sight.variables.keys()];
  };
  expect(seen(step(0))).toEqual([]);
  expect(seen(step(1, 'each', 'steps', 1))).toEqual(['rows', 'inner', 'row']);
  expect(seen(step(2, 'switch', 1, 'else', 0))).toEqual(['rows', 'loop']);
  expect(seen(['tools', 'orders', 'result'])).toEqual(['rows', 'loop', 'size']);
});

it('keeps the rest of the file byte for byte through any gestures in one tool, and undoes them all', () => {
  const gesture = fc.record({ action: fc.nat(4), a: fc.nat(), b: fc.nat() });
  const pick = (items, choice) => items[choice % items.length];
  const perform =
    ({ action, a, b }) =>
    ({ data, flows, flow }) => {
      const slots = layOut(data, [flow], true).boxes.flatMap(({ content }) =>
        content.type === 'slot' ? [content.position] : [],
      );
      const chosen = pick(allSteps(flow.steps), a);
      if (action === 0 || !chosen) return addStep(data, flow, pick(slots, a), pick(forms.steps, b), forms);
      if (action === 1) return duplicateStep(flow, chosen, forms);
      if (action === 2) return removeNode(data, flows, chosen.path);
      if (action === 3) return nudgeNode(data, chosen.path, b % 2 ? 1 : -1);
      return moveNode(
        chosen.path,
        pick(
          slots.filter((slot) => !slot.join().startsWith(`${chosen.path},`)),
          b,
        ),
      );
    };
  fc.assert(
    fc.property(fc.array(gesture, { minLength: 1, maxLength: 6 }), fc.boolean(), (gestures, windows) => {
      const saved = (text) => (windows ? text.replaceAll('\n', '\r\n') : text);
      const head = (windows ? '\uFEFF' : '') + saved(HEAD);
      const { draft, apply } = open(head + saved(ORDERS + TAIL));
      for (const each of gestures) {
        const { source, data, selected } = apply(perform(each));
        expect(source.startsWith(head) && source.endsWith(saved(TAIL))).toBe(true);
        const { boxes } = layOut(data, outlineOf(data, forms), true);
        expect(boxes.map(({ id }) => id)).toContain(JSON.stringify(selected));
        const solid = boxes.filter(({ content }) => content.type !== 'frame');
        const touch = (p, q) =>
          p.x < q.x + q.width && q.x < p.x + p.width && p.y < q.y + q.height && q.y < p.y + p.height;
        expect(solid.filter((p) => solid.some((q) => p !== q && touch(p, q)))).toEqual([]);
      }
      while (draft.snapshot().canUndo) draft.undo();
      expect(draft.snapshot().source).toBe(head + saved(ORDERS + TAIL));
    }),
    { seed: 5, numRuns: 100 },
  );
});
