import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, test } from '@jest/globals';
import { agent, gate, projectWith, RUN } from '../../support/pattern.js';
import { install } from '../support/tools.js';

const SERVICE = `node -e "require('http').createServer((_, r) => r.end('service\\n')).listen(4100, '127.0.0.1')"`;

test("gates reach the run's service and the listed hosts, a refused host is named with its line, and no instruction stays in the home folder", async () => {
  const server = createServer((request, response) => response.end(`${request.socket.localAddress}\n`)).listen(
    0,
    '0.0.0.0',
  );
  await once(server, 'listening');
  const { port } = server.address();
  const fetches = [
    'localhost:4100',
    `localhost:${port}`,
    `127.0.0.2:${port}`,
    `--proxytunnel 127.0.0.2:${port}`,
    `127.0.0.3:${port}`,
    `--proxytunnel 127.0.0.3:${port}`,
    `--noproxy '*' 127.0.0.2:${port}`,
  ].map((target) => `curl -fs ${target} || echo refused`);
  const project = projectWith(
    {
      main: [
        { name: 'serve', type: 'service', run: SERVICE, ready: 'curl -fs localhost:4100' },
        agent('work'),
        gate('check', `{ ${fetches.join('; ')}; cat ~/.claude/CLAUDE.md; true; } > "$LOG/answers"`),
      ],
    },
    { work: 'mkdir ~/.claude && echo planted > ~/.claude/CLAUDE.md || exit 1' },
  );
  install(project, 'bwrap');
  project.onClose(() => server.close());
  project.env.LOG = project.log;
  const hosts = ['--allow-hosts', '127.0.0.2', '--allow-hosts', `localhost:${port}`];

  expect((await project.run(2, ...RUN, ...hosts)).stderr).toContain('only in the sandbox');
  const { warnings } = await project.run(0, ...RUN, ...hosts, '--sandbox', 'required');

  expect(project.lines('answers')).toEqual([
    'service',
    '127.0.0.1',
    '127.0.0.2',
    '127.0.0.2',
    'refused',
    'refused',
    'refused',
  ]);
  expect(warnings.filter((text) => text.includes('refused'))).toEqual([
    expect.stringContaining(`allow-hosts = ["127.0.0.2", "localhost:${port}", "127.0.0.3:${port}"]`),
  ]);
});
