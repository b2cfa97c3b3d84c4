// The server that the official conformance suite expects, made only with what the package exports.
import { setTimeout as sleep } from 'node:timers/promises';
import { content, createPatchbay, defineServer } from 'patchbay-mcp';
import { z } from 'zod';
import { askingPrompt, askingTools, taskTools } from './asking-tools.mjs';

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==';
const WAV = 'UklGRiYAAABXQVZFZm10IBAAAAABAAEAQB8AAIA+AAACABAAZGF0YQIAAAAAAA==';
const image = { type: 'image', mimeType: 'image/png', data: PNG };
const embedded = (uri, text) => ({ type: 'resource', resource: { uri, mimeType: 'text/plain', text } });

async function inThreeParts(report) {
  for (const part of [0, 1, 2]) {
    report(part);
    await sleep(50);
  }
  return 'Done.';
}

const logging = {
  description: 'Logs three lines.',
  handler: (_args, context) => inThreeParts((part) => context.log('info', `Part ${part + 1}`)),
};

const contact = {
  $schema: 'https://json-schema.org/draft/2020-12/schema',
  type: 'object',
  $defs: {
    address: {
      $anchor: 'addressDef',
      type: 'object',
      properties: { street: { type: 'string' }, city: { type: 'string' } },
    },
  },
  properties: {
    name: { type: 'string' },
    address: { $ref: '#/$defs/address' },
    contactMethod: { type: 'string', enum: ['phone', 'email'] },
    phone: { type: 'string' },
    email: { type: 'string' },
  },
  allOf: [{ anyOf: [{ required: ['phone'] }, { required: ['email'] }] }],
  if: { properties: { contactMethod: { const: 'phone' } }, required: ['contactMethod'] },
  // biome-ignore lint/suspicious/noThenProperty: it is a keyword of JSON Schema
  then: { required: ['phone'] },
  else: { required: ['email'] },
  additionalProperties: false,
};

const tools = {
  test_simple_text: { description: 'Gives text.', handler: () => 'This is a simple text response for testing.' },
  test_image_content: { description: 'Gives an image.', handler: () => content(image) },
  test_audio_content: {
    description: 'Gives audio.',
    handler: () => content({ type: 'audio', mimeType: 'audio/wav', data: WAV }),
  },
  test_embedded_resource: {
    description: 'Gives a resource.',
    handler: () => content(embedded('test://embedded-resource', 'Embedded.')),
  },
  test_multiple_content_types: {
    description: 'Gives three kinds of block.',
    handler: () => content('Three blocks:', image, embedded('test://mixed', 'The third.')),
  },
  test_error_handling: {
    description: 'Always fails.',
    handler: () => Promise.reject(new Error('It failed, as it should.')),
  },
  test_tool_with_progress: {
    description: 'Reports progress three times.',
    handler: (_args, context) => inThreeParts((part) => context.progress({ progress: part * 50, total: 100 })),
  },
  test_tool_with_logging: logging,
  test_logging_tool: logging,
  test_reconnection: { description: 'Takes a moment.', handler: () => sleep(100, 'Done.') },
  json_schema_2020_12_tool: { description: 'Has a rich schema.', input: contact, handler: (args) => args },
  routed_by_region: {
    description: 'Has an argument that is repeated in a header.',
    input: { type: 'object', properties: { region: { type: 'string', 'x-mcp-header': 'Region' } } },
    handler: ({ region }) => `Region ${region}`,
  },
  greet: { description: 'Greets.', input: z.object({ name: z.string() }), handler: ({ name }) => `Hello, ${name}!` },
  ...askingTools,
  ...taskTools,
};

const resources = {
  text: { uri: 'test://static-text', description: 'Text.', mimeType: 'text/plain', handler: () => 'Static text.' },
  binary: {
    uri: 'test://static-binary',
    description: 'An image.',
    mimeType: 'image/png',
    handler: () => ({ blob: PNG }),
  },
  watched: { uri: 'test://watched-resource', description: 'For subscribing to.', handler: () => 'Watched.' },
  template: {
    uri: 'test://template/{id}/data',
    description: 'Data by id.',
    handler: ({ id }) => ({ id, data: `Data for ID: ${id}` }),
  },
};

const prompts = {
  test_simple_prompt: { description: 'Takes nothing.', handler: () => 'A simple prompt.' },
  test_prompt_with_arguments: {
    description: 'Takes two arguments.',
    arguments: { arg1: { required: true }, arg2: { required: true } },
    complete: { arg1: ['paris', 'park', 'test'] },
    handler: ({ arg1, arg2 }) => `Prompt with arguments: arg1='${arg1}', arg2='${arg2}'`,
  },
  test_prompt_with_embedded_resource: {
    description: 'Embeds a resource.',
    arguments: { resourceUri: { required: true } },
    handler: ({ resourceUri }) => [{ content: [embedded(resourceUri, 'Embedded.'), 'Use the resource above.'] }],
  },
  test_prompt_with_image: { description: 'Has an image.', handler: () => [{ content: [image, 'Describe it.'] }] },
  test_input_required_result_prompt: askingPrompt,
};

/** Serves the fixture from this folder on a free loopback port. */
export async function serveFixture(dir) {
  const server = () =>
    defineServer({ id: 'fixture', access: 'public', tools: { ...tools }, resources, prompts: { ...prompts } });
  let added = 0;
  const adderTo = (list) => ({
    description: 'Adds an entry to a list.',
    handler() {
      list[`added_${++added}`] = { description: 'Added while serving.', handler: () => 'New.' };
      patchbay.publish(server());
      return 'Added.';
    },
  });
  Object.assign(tools, { test_trigger_tool_change: adderTo(tools), test_trigger_prompt_change: adderTo(prompts) });
  const patchbay = await createPatchbay({ dir, servers: [server()], env: {}, log: { level: 'silent' } });
  const { url } = await patchbay.listen({ port: 0 });
  return { url: `${url}/s/fixture/mcp`, close: () => patchbay.close() };
}
