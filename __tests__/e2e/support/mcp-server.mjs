// An MCP server with one tool, `ring`, which writes a line to the file that $BELL names.
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const answers = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'bell', version: '1' },
  }),
  'tools/list': () => ({
    tools: [{ name: 'ring', description: 'Rings the bell.', inputSchema: { type: 'object', properties: {} } }],
  }),
  'tools/call'() {
    appendFileSync(process.env.BELL, 'rung\n');
    return { content: [{ type: 'text', text: 'Ding.' }] };
  },
};

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  const reply =
    method in answers ? { result: answers[method](params) } : { error: { code: -32601, message: 'No such method' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
}
