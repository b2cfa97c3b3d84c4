// The fixture's tools that ask their client something, or run as tasks.
import { setTimeout as sleep } from 'node:timers/promises';
import { PatchbayError } from 'patchbay-mcp';
import { z } from 'zod';

const fields = (properties, required = Object.keys(properties)) => ({ type: 'object', properties, required });
const TEXT = { type: 'string' };
const titled = (...values) => values.map((value) => ({ const: value, title: `The ${value}` }));
const told = ({ action, content }) => `action=${action}, content=${JSON.stringify(content ?? {})}`;

const askName = async (context, key = 'user_name') =>
  (await context.ask('What is your name?', { key, schema: fields({ name: TEXT }) })).content?.name;
const askToConfirm = (context) =>
  context.ask('Please confirm', { key: 'confirm', schema: fields({ ok: { type: 'boolean' } }) });
const askCapital = (context) =>
  context.sample('What is the capital of France?', { key: 'capital_question', maxTokens: 100 });

const tool = (description, handler, more) => ({
  description,
  handler: (args, context) => handler(context, args),
  ...more,
});
const form = (description, properties) =>
  tool(
    description,
    async (context) =>
      `Elicitation completed: ${told(await context.ask(description, { schema: fields(properties, []) }))}`,
  );

const greeting = tool('Asks for a name.', async (context) => `Hello, ${await askName(context)}!`);
const sampling = tool("Asks the client's model.", async (context) => (await askCapital(context)).text);
const confirming = tool('Asks to go on.', async (context) => `state-ok: ${told(await askToConfirm(context))}`);

export const askingTools = {
  test_sampling: tool(
    "Passes a prompt to the client's model.",
    async (context, { prompt }) => `LLM response: ${(await context.sample(prompt, { maxTokens: 100 })).text}`,
    { input: z.object({ prompt: z.string() }) },
  ),
  test_elicitation: tool(
    'Asks for a name and an address.',
    async (context, { message }) =>
      `User response: ${told(await context.ask(message, { schema: fields({ username: TEXT, email: TEXT }) }))}`,
    { input: z.object({ message: z.string() }) },
  ),
  test_elicitation_sep1034_defaults: form('Fields with defaults.', {
    name: { type: 'string', default: 'John Doe' },
    age: { type: 'integer', default: 30 },
    score: { type: 'number', default: 95.5 },
    status: { type: 'string', enum: ['active', 'inactive', 'pending'], default: 'active' },
    verified: { type: 'boolean', default: true },
  }),
  test_elicitation_sep1330_enums: form('Every kind of choice.', {
    untitledSingle: { type: 'string', enum: ['option1', 'option2', 'option3'] },
    titledSingle: { type: 'string', oneOf: titled('value1', 'value2', 'value3') },
    legacyEnum: { type: 'string', enum: ['opt1', 'opt2', 'opt3'], enumNames: ['One', 'Two', 'Three'] },
    untitledMulti: { type: 'array', items: { type: 'string', enum: ['option1', 'option2', 'option3'] } },
    titledMulti: { type: 'array', items: { anyOf: titled('value1', 'value2', 'value3') } },
  }),
  test_missing_capability: sampling,
  test_streaming_elicitation: greeting,
  test_input_required_result_elicitation: greeting,
  test_input_required_result_sampling: sampling,
  test_input_required_result_list_roots: tool('Lists the roots.', (context) => context.roots({ key: 'client_roots' })),
  test_input_required_result_request_state: confirming,
  test_input_required_result_tampered_state: confirming,
  test_input_required_result_multiple_inputs: tool('Asks three things at once.', (context) =>
    Promise.all([
      askName(context),
      context.sample('Generate a greeting', { key: 'greeting', maxTokens: 50 }),
      context.roots({ key: 'client_roots' }),
    ]),
  ),
  test_input_required_result_multi_round: tool('Asks two things in turn.', async (context) => {
    const name = await askName(context, 'step1');
    const { content } = await context.ask('Which colour?', { key: 'step2', schema: fields({ color: TEXT }) });
    return `${name} likes ${content?.color}.`;
  }),
  test_input_required_result_capabilities: tool('Asks only what the client can answer.', (context) =>
    Promise.all([
      context.supports('elicitation') && askName(context),
      context.supports('sampling') && askCapital(context),
    ]),
  ),
};

export const askingPrompt = tool('Asks what it is about.', async (context) => {
  const { content } = await context.ask('What is it about?', {
    key: 'user_context',
    schema: fields({ context: TEXT }),
  });
  return `It is about ${content?.context}.`;
});

const task = { task: true };

export const taskTools = {
  slow_compute: tool(
    'Takes some seconds.',
    ({ signal }, { seconds }) => sleep(seconds * 1000, `Took ${seconds} s.`, { signal }),
    {
      ...task,
      input: z.object({ seconds: z.number().default(0), label: z.string().optional() }),
    },
  ),
  failing_job: tool(
    'Fails after a second.',
    () => sleep(1000).then(() => Promise.reject(new Error('The job failed.'))),
    { task: 'required' },
  ),
  protocol_error_job: tool(
    'Fails as a fault of the server.',
    () => Promise.reject(new PatchbayError('internal', 'The job broke.')),
    task,
  ),
  confirm_delete: tool(
    'Asks while it is a task.',
    async (context) => told(await context.ask('Delete it?', { schema: fields({ confirm: { type: 'boolean' } }, []) })),
    task,
  ),
  multi_input: tool(
    'Asks two things while it is a task.',
    async (context) => (await Promise.all([context.ask('The first?'), context.ask('The second?')])).map(told),
    task,
  ),
  test_tool_with_task: tool('Asks, and then becomes a task.', async (context) => {
    const name = await askName(context);
    await context.becomeTask();
    return `Hello, ${name}!`;
  }),
};
