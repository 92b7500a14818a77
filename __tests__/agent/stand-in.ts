import { once } from 'node:events';
import { createServer } from 'node:http';

export const KEY = 'sk-ant-test-0123456789abcdefghij';

export const says = (text, more = {}) => ({
  type: 'assistant',
  session_id: 's1',
  message: { content: [{ type: 'text', text }] },
  ...more,
});
export const result = (more = {}) => ({
  type: 'result',
  subtype: 'success',
  is_error: false,
  session_id: 's1',
  ...more,
});
export const costing = (costUSD) => ({ modelUsage: { m: { inputTokens: 9, outputTokens: 9, costUSD } } });

/** Shell text that prints these events. */
export function print(...events) {
  return events.map((event) => `printf '%s\\n' '${JSON.stringify(event).replaceAll("'", `'\\''`)}'`).join('; ');
}

/** A stand-in for an agent CLI. Its nth session runs the nth script, or else the last, and notes its arguments in `$LOG/args`. */
export function standIn(project, name, ...scripts) {
  const arms = scripts.map((script, index) => `${index + 1 < scripts.length ? index + 1 : '*'}) ${script} ;;`);
  const text = `#!/usr/bin/env bash
case "$1" in --version) echo 2.1.358; exit ;; esac
LOG='${project.log}'
echo "$*" >> "$LOG/args"
case $(wc -l < "$LOG/args" | tr -d ' ') in
${arms.join('\n')}
esac
`;
  project.write({ [name]: text }, project.bin);
}

/** A provider on loopback, whose `requests` are each `{ url, headers }`. */
export async function serveProvider(project, answer) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push({ url: request.url, headers: request.headers });
    request.resume().on('end', () => answer(response, request));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  project.onClose(() => server.close().closeAllConnections());
  return { requests, url: `http://127.0.0.1:${server.address().port}` };
}
