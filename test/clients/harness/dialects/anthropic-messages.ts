import { type Content, type Dialect, textOf } from './dialect';

interface Block {
  type: string;
  text?: string;
  content?: Content;
}

interface Request {
  model: string;
  tools?: unknown[];
  messages: { role: string; content: string | Block[] }[];
}

export const anthropicMessages: Dialect = {
  path: '/v1/messages',

  parse(body) {
    const { model, tools = [], messages } = JSON.parse(body) as Request;
    const blocks = messages
      .filter(({ role }) => role !== 'assistant')
      .flatMap(({ content }): Block[] =>
        typeof content === 'string' ? [{ type: 'text', text: content }] : content,
      );
    return {
      model,
      prompts: blocks.flatMap(({ text }) => text ?? []),
      results: blocks.filter(({ type }) => type === 'tool_result').map(({ content }) => textOf(content)),
      offersTools: tools.length > 0,
    };
  },

  stream(reply, { id, model, usage: { input, cacheRead, output } }) {
    const usage = {
      input_tokens: input,
      cache_read_input_tokens: cacheRead,
      cache_creation_input_tokens: 0,
      output_tokens: 1,
    };
    const [content_block, delta, stop_reason] =
      'text' in reply
        ? [{ type: 'text', text: '' }, { type: 'text_delta', text: reply.text }, 'end_turn']
        : [
            { type: 'tool_use', id: `toolu_${id}`, name: reply.tool, input: {} },
            { type: 'input_json_delta', partial_json: JSON.stringify(reply.input) },
            'tool_use',
          ];
    return [
      {
        type: 'message_start',
        message: { id: `msg_${id}`, type: 'message', role: 'assistant', model, content: [], usage },
      },
      { type: 'content_block_start', index: 0, content_block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: output } },
      { type: 'message_stop' },
    ];
  },
};
