import { type Content, type Dialect, textOf } from './dialect';

interface Request {
  model: string;
  tools?: unknown[];
  input: { type?: string; role?: string; content?: Content; output?: Content }[];
}

export const openaiResponses: Dialect = {
  path: '/v1/responses',

  parse(body) {
    const { model, tools = [], input } = JSON.parse(body) as Request;
    return {
      model,
      prompts: input.filter(({ role }) => role === 'user').map(({ content }) => textOf(content)),
      results: input
        .filter(({ type }) => type === 'function_call_output')
        .map(({ output }) => textOf(output)),
      offersTools: tools.length > 0,
    };
  },

  stream(reply, { id, usage: { input, cacheRead, output } }) {
    const usage = {
      input_tokens: input + cacheRead,
      input_tokens_details: { cached_tokens: cacheRead },
      output_tokens: output,
      total_tokens: input + cacheRead + output,
    };
    const item =
      'text' in reply
        ? {
            type: 'message',
            id: `msg_${id}`,
            role: 'assistant',
            content: [{ type: 'output_text', text: reply.text }],
          }
        : {
            type: 'function_call',
            call_id: `call_${id}`,
            name: reply.tool,
            namespace: reply.namespace,
            arguments: JSON.stringify(reply.input),
          };
    return [
      { type: 'response.created', response: { id: `resp_${id}` } },
      { type: 'response.output_item.done', output_index: 0, item },
      { type: 'response.completed', response: { id: `resp_${id}`, usage } },
    ];
  },
};
