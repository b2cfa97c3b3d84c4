import { expect, it } from 'vitest';
import { renamedTools } from '../../../../src/authoring/edit/renamed-tools.ts';
import { maskedInRequest } from '../../../../src/serve/api/editor/masked-values.ts';
import { followRenames, prepare, readRequest, requestFor, toolToRun } from './requests.ts';

const tool = (name, ...fields) => ({
  key: name,
  name,
  input: { properties: Object.fromEntries(fields.map((field) => [field, {}])) },
});
const prepared = prepare(
  tool('find', 'id', 'city'),
  '{"params": {"name": "find", "arguments": {"id": 9007199254740993, "city": "Oslo", "extra": 1}}}',
);
const paramsFor = (now) => requestFor(now, prepared).replace(/\s|^\{\s*"params":|\}$/g, '');

it('leaves a request as it was typed while its tool is the same', () => {
  expect(requestFor(tool('find', 'id', 'city', 'more'), prepared)).toBe(prepared.text);
});

it('follows a rename of the tool or of an argument, with every digit', () => {
  expect(paramsFor(tool('look_up', 'id', 'town'))).toBe(
    '{"name":"look_up","arguments":{"id":9007199254740993,"town":"Oslo","extra":1}}',
  );
});

it('stops sending an argument that is no longer declared', () => {
  expect(paramsFor(tool('find', 'city'))).toBe('{"name":"find","arguments":{"city":"Oslo","extra":1}}');
});

it('keeps to the chosen tool through a rename, and takes no other when it is gone', () => {
  const session = { chosen: 'find', ran: 'find', requests: new Map([['find', prepared]]) };
  const before = { tools: { erase: { result: 'erased' }, find: { result: 'found' } } };
  function chosenIn(tools) {
    const next = followRenames(session, renamedTools(before, { tools }));
    const chosen = toolToRun(
      Object.keys(tools).map((key) => tool(key)),
      next,
    );
    return chosen && [chosen.key, next.requests.get(chosen.key)];
  }
  const { erase, find } = before.tools;
  expect(chosenIn({ erase, look_up: find })).toEqual(['look_up', prepared]);
  expect(chosenIn({ erase })).toBeUndefined();
  expect(chosenIn({ erase, other: { result: 'other' } })).toBeUndefined();
  expect(chosenIn({ erase, one: find, two: find })).toBeUndefined();
});

it('names the arguments that a record masked', () => {
  const args = { card: '[sensitive]', list: ['x [secret KEY] y'], note: '[secretary]' };
  expect(maskedInRequest(readRequest(JSON.stringify({ params: { arguments: args } })))).toEqual(['card', 'list.0']);
});
