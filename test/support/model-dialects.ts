// The rules and the stream format of each model API, as its maker documents them.
import { hash } from 'node:crypto';
import Ajv from 'ajv/dist/2020.js';
import { parseJson, writeJson } from '../../src/base/exact-json.ts';

const ajv = new Ajv();

/** Small pieces, so that a reader must join them. */
const pieces = (text = '') => text.match(/.{1,7}/gsu) ?? [];
const textIn = (content) => (typeof content === 'string' ? content : (content ?? []).map((b) => b.text ?? '').join(''));

function toolFault(tools, longestName, checksSchemas) {
  const names = tools.map((tool) => tool.name);
  if (new Set(names).size < names.length) return 'Tool names must be unique.';
  for (const { name, schema } of tools) {
    if (!new RegExp(`^[\\w-]{1,${longestName}}$`).test(name)) return `Invalid tool name "${name}".`;
    if (schema?.type !== 'object') return `The schema of ${name} must be an object.`;
    if (checksSchemas && ['anyOf', 'oneOf', 'allOf'].some((key) => key in schema)) return `${name} is a union.`;
    if (checksSchemas && !ajv.validateSchema(schema)) return `JSON schema is invalid: ${ajv.errorsText()}`;
    if (lacksItems(schema)) return `Invalid schema for ${name}: array schema missing items.`;
  }
}

const anywhere = (node, holds) =>
  typeof node === 'object' && !!node && (holds(node) || Object.values(node).some((inner) => anywhere(inner, holds)));
const lacksItems = (schema) => anywhere(schema, (node) => node.type === 'array' && !node.items);
const hasUnsafeKey = (schema) =>
  anywhere(schema, (node) => Object.keys(node.properties ?? {}).some((key) => !/^[\w.-]{1,64}$/.test(key)));

function pairingFault(messages) {
  let open: string[] = [];
  for (const { role, calls = [], callId } of messages) {
    if (role === 'tool' && !open.includes(callId)) return 'A tool result must answer a call of the message before it.';
    if (role !== 'tool' && open.length > 0) break;
    open = role === 'tool' ? open.filter((id) => id !== callId) : calls.map((call) => call.id);
  }
  return open.length > 0 ? 'Each tool call must be followed by its result.' : undefined;
}

const chatCompletions = {
  keyOf: (headers) => headers.authorization?.replace('Bearer ', ''),
  read: (body) => ({
    tools: (body.tools ?? []).map(({ function: { name, parameters } }) => ({ name, schema: parameters })),
    messages: body.messages.map((message) => ({
      role: message.role,
      text: textIn(message.content),
      reasoning: message.reasoning_content,
      calls: message.tool_calls?.map((call) => ({ id: call.id, ...call.function })),
      callId: message.tool_call_id,
    })),
  }),
  fault({ body, messages, tools }, reasoningGiven) {
    if (['deepseek-chat', 'deepseek-reasoner'].includes(body.model)) return 'Model Not Exist';
    if (messages.some(({ role }) => !['system', 'user', 'assistant', 'tool'].includes(role))) return 'Unknown role.';
    if (body.stream_options && !body.stream) return 'stream_options should be set along with stream = true';
    if (body.response_format && !/json/i.test(JSON.stringify(messages))) return 'The prompt must contain "json".';
    const replies = messages.filter(({ role }) => role === 'assistant');
    if (replies.some(({ text, calls }) => !text && !calls)) return 'content or tool_calls must be set';
    if (body.model.startsWith('deepseek') && body.thinking?.type !== 'disabled') {
      if (!['auto', 'none', undefined].includes(body.tool_choice))
        return 'Thinking mode does not support this tool_choice';
      const lost = (reply) =>
        reply.reasoning === undefined || reply.reasoning !== (reasoningGiven(reply) ?? reply.reasoning);
      if (body.tools && replies.some(lost))
        return 'The reasoning_content in the thinking mode must be passed back to the API.';
    }
    return toolFault(tools, 128, false) ?? pairingFault(messages);
  },
  *events({ reasoning, text, calls, finish = calls.length > 0 ? 'tool_calls' : 'stop' }) {
    const chunk = (delta, end = {}) => ({
      id: 'reply',
      created: 1,
      model: 'mock',
      choices: [{ index: 0, delta, ...end }],
    });
    for (const piece of pieces(reasoning)) yield chunk({ role: 'assistant', reasoning_content: piece });
    for (const piece of pieces(text)) yield chunk({ content: piece });
    for (const [index, { id, name, written }] of calls.entries()) {
      yield chunk({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }] });
      for (const piece of pieces(written)) yield chunk({ tool_calls: [{ index, function: { arguments: piece } }] });
    }
    const usage = { prompt_tokens: 90, completion_tokens: 20, total_tokens: 110, prompt_cache_hit_tokens: 64 };
    yield { ...chunk({ content: '' }, { finish_reason: finish }), usage };
  },
  whole({ reasoning, text, calls }) {
    const toolCalls = calls.map(({ id, name, written }) => ({ id, function: { name, arguments: written } }));
    const message = { role: 'assistant', content: text ?? '', reasoning_content: reasoning, tool_calls: toolCalls };
    const choices = [{ index: 0, message, finish_reason: calls.length > 0 ? 'tool_calls' : 'stop' }];
    return { choices, usage: { prompt_tokens: 90, completion_tokens: 20 } };
  },
  end: 'data: [DONE]\n\n',
};

const thoughtSignature = (model, id) => hash('sha256', `${model} ${id}`, 'base64');

/** Gemini's Chat Completions: calls come whole and without an index, and the first of each reply is signed. */
const gemini = {
  ...chatCompletions,
  error: (message, code) => [{ error: { code, message, status: 'INVALID_ARGUMENT' } }],
  fault(request) {
    const { body, tools } = request;
    const turnStart = body.messages.findLastIndex(({ role }) => role === 'user');
    for (const [index, { tool_calls: [first] = [] }] of body.messages.entries()) {
      const signature = first?.extra_content?.google?.thought_signature;
      if (signature && signature !== thoughtSignature(body.model, first.id)) return 'Corrupted thought signature.';
      if (first && !signature && index > turnStart)
        return `Function call ${first.function.name} is missing a thought_signature.`;
    }
    const misplaced = (node) => typeof node.type === 'string' && node.type !== 'object' && node.properties;
    const position = tools.findIndex(({ schema }) => anywhere(schema, misplaced));
    if (position >= 0) return `tools[0].function_declarations[${position}].parameters: only allowed for OBJECT type`;
    return chatCompletions.fault(request);
  },
  *events(reply, request) {
    const { choices, usage } = gemini.whole(reply, request);
    const { tool_calls, ...rest } = choices[0].message;
    yield { choices: [{ index: 0, delta: rest }] };
    for (const call of tool_calls) yield { choices: [{ index: 0, delta: { role: 'assistant', tool_calls: [call] } }] };
    yield { choices: [{ index: 0, delta: {}, finish_reason: 'stop' }], usage };
  },
  whole(reply, { body }) {
    const whole = chatCompletions.whole({ ...reply, reasoning: undefined });
    const [first] = whole.choices[0].message.tool_calls;
    if (first) first.extra_content = { google: { thought_signature: thoughtSignature(body.model, first.id) } };
    return whole;
  },
};

const openaiResponses = {
  keyOf: chatCompletions.keyOf,
  read(body) {
    const messages: { role: string; text: string; calls?: object[]; callId?: string; reasoning?: string }[] = [];
    for (const item of body.input) {
      if (item.type === 'function_call_output')
        messages.push({ role: 'tool', text: item.output, callId: item.call_id });
      else if (item.role && item.role !== 'assistant') messages.push({ role: item.role, text: textIn(item.content) });
      else {
        if (messages.at(-1)?.role !== 'assistant') messages.push({ role: 'assistant', text: '', calls: [] });
        const reply = messages[messages.length - 1] as (typeof messages)[0];
        if (item.type === 'function_call') reply.calls?.push({ ...item, id: item.call_id });
        else if (item.type === 'reasoning') reply.reasoning = item.encrypted_content;
        else reply.text += textIn(item.content);
      }
    }
    return { messages, tools: (body.tools ?? []).map(({ name, parameters }) => ({ name, schema: parameters })) };
  },
  fault({ body, messages, tools }) {
    const unknown = ['max_tokens', 'temperature', 'thinking'].find((key) => key in body);
    if (unknown) return `Unsupported parameter: ${unknown}.`;
    if (body.store === false && body.input.some((item) => item.type === 'item_reference')) return 'Item not found.';
    return toolFault(tools, 64, true) ?? pairingFault(messages);
  },
  *events({ reasoning, text, calls }) {
    yield { type: 'response.created', response: { id: 'resp_1', created_at: 1, model: 'mock' } };
    const items = [
      ...(reasoning ? [{ type: 'reasoning', id: 'rs_1', encrypted_content: reasoning }] : []),
      ...(text ? [{ type: 'message', id: 'msg_1' }] : []),
      ...calls.map(({ id, name, written }) => ({
        type: 'function_call',
        id: `fc_${id}`,
        call_id: id,
        name,
        arguments: written,
      })),
    ];
    for (const [output_index, item] of items.entries()) {
      yield { type: 'response.output_item.added', output_index, item };
      for (const delta of item.type === 'message' ? pieces(text) : []) {
        yield { type: 'response.output_text.delta', item_id: item.id, output_index, delta };
      }
      yield { type: 'response.output_item.done', output_index, item: { ...item, status: 'completed' } };
    }
    yield { type: 'response.completed', response: { usage: { input_tokens: 90, output_tokens: 20 } } };
  },
};

const isThinking = (block) => block.type === 'thinking';
const digest = (value) => hash('sha256', writeJson(value)).slice(0, 16);

/** A thinking block is bound to the system prompt, the tools and the messages before it, and names the block before it. */
function signThinking({ system, tools }, messages, thinking) {
  const prefix = messages.map(({ role, content }) => [role, content.filter((block) => !isThinking(block))]);
  const previous = messages.flatMap(({ content }) => content).findLast(isThinking);
  return `${digest([system, tools, prefix, thinking])}.${previous?.signature.split('.')[0] ?? ''}`;
}

/** Leaving out the earliest blocks is allowed, and leaving out one between two others is not. */
function bindingFault(body) {
  for (const [index, { content }] of body.messages.entries()) {
    const block = content.find(isThinking);
    if (block && !block.signature.startsWith(signThinking(body, body.messages.slice(0, index), block.thinking)))
      return `messages.${index}.content.0: Invalid signature in thinking block. The block is bound to a different conversation.`;
  }
}

function anthropicBlocks({ reasoning, text, calls }, { written }) {
  const body = parseJson(written);
  return [
    reasoning && { type: 'thinking', thinking: reasoning, signature: signThinking(body, body.messages, reasoning) },
    text && { type: 'text', text },
    ...calls.map(({ id, name, written: input }) => ({ type: 'tool_use', id, name, input })),
  ].filter(Boolean);
}

const anthropicMessages = {
  keyOf: (headers) => (headers['anthropic-version'] === '2023-06-01' ? headers['x-api-key'] : undefined),
  read: (body) => ({
    tools: (body.tools ?? []).map(({ name, input_schema }) => ({ name, schema: input_schema })),
    messages: body.messages.flatMap(({ role, content }) => {
      const ofType = (type) => content.filter((block) => block.type === type);
      const results = ofType('tool_result').map((b) => ({
        role: 'tool',
        text: textIn(b.content),
        callId: b.tool_use_id,
      }));
      const rest = {
        role,
        text: textIn(content),
        reasoning: ofType('thinking')[0]?.thinking,
        calls: ofType('tool_use'),
      };
      return results.length === content.length ? results : [...results, rest];
    }),
  }),
  fault({ body, written, messages, tools }) {
    const blocks = body.messages.flatMap((message) => message.content);
    if (!body.max_tokens) return 'max_tokens: Field required';
    if (messages.some(({ role }) => role === 'system')) return 'system is a top-level field.';
    if (blocks.some((block) => block.type === 'text' && !block.text.trim())) return 'Text blocks must not be blank.';
    const position = tools.findIndex(({ schema }) => hasUnsafeKey(schema));
    if (position >= 0)
      return `tools.${position}.custom.input_schema.properties: Property keys should match pattern '^[a-zA-Z0-9_.-]{1,64}$'`;
    return bindingFault(parseJson(written)) ?? toolFault(tools, 128, true) ?? pairingFault(messages);
  },
  whole: (reply, request) => ({
    type: 'message',
    content: anthropicBlocks(reply, request).map((block) =>
      block.type === 'tool_use' ? { ...block, input: parseJson(block.input) } : block,
    ),
    stop_reason: reply.calls.length > 0 ? 'tool_use' : 'end_turn',
    usage: { input_tokens: 90, output_tokens: 20 },
  }),
  *events(reply, request) {
    const { calls } = reply;
    yield { type: 'message_start', message: { id: 'msg_1', model: 'mock', usage: { input_tokens: 90 } } };
    const blocks = anthropicBlocks(reply, request).map(({ type, thinking, signature, text, input, ...call }) => {
      const thoughts = pieces(thinking).map((piece) => ({ type: 'thinking_delta', thinking: piece }));
      if (thinking) return [{ type, thinking: '' }, [...thoughts, { type: 'signature_delta', signature }]];
      if (text) return [{ type, text: '' }, pieces(text).map((piece) => ({ type: 'text_delta', text: piece }))];
      const deltas = pieces(input).map((partial_json) => ({ type: 'input_json_delta', partial_json }));
      return [{ type, ...call, input: {} }, deltas];
    });
    for (const [index, [content_block, deltas]] of blocks.entries()) {
      yield { type: 'content_block_start', index, content_block };
      yield { type: 'ping' };
      for (const delta of deltas) yield { type: 'content_block_delta', index, delta };
      yield { type: 'content_block_stop', index };
    }
    const delta = { stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn' };
    yield { type: 'message_delta', delta, usage: { output_tokens: 20 } };
    yield { type: 'message_stop' };
  },
};

export const DIALECTS = {
  '/chat/completions': chatCompletions,
  '/v1beta/openai/chat/completions': gemini,
  '/responses': openaiResponses,
  '/messages': anthropicMessages,
};
