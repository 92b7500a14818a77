import { execFileSync } from 'node:child_process';

/**
 * Writes the state refs of runs that never ran into the repository at `cwd`. Each is
 * `{ id, at, costUsd, sessions, complete, origin, branch, log }`. `at` is when it ran, and `log` is what a step printed.
 */
export function storeRuns(project, cwd, runs) {
  const base = project.git('rev-parse', 'main');
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const commits = runs.map((run) => {
    const { id, at = new Date().toISOString(), log = '' } = run;
    const ledger = eventsOf(run, base).map((event) => `${JSON.stringify({ at, ...event })}\n`);
    return [
      `commit refs/gantry/${id}/state\ncommitter T <t@example.invalid> ${Math.floor(Date.parse(at) / 1000)} +0000\n`,
      data(id),
      `M 644 inline ledger.jsonl\n${data(ledger.join(''))}`,
      `M 644 inline _steps/1.log\n${data(log)}`,
    ].join('');
  });
  execFileSync('git', ['fast-import', '--quiet'], { cwd, env: project.env, input: commits.join('') });
}

function eventsOf({ id, costUsd = 1, sessions = 1, complete = true, origin = {}, branch = `gantry/${id}` }, base) {
  const started = { format: 1, run: id, plan: id.split('-')[0], pattern: 'task', parameters: {}, supplied: [] };
  const steps = Array.from({ length: sessions }, (_, n) => ({ thread: 'main', key: String(n) })).flatMap((address) => [
    { type: 'step-started', ...address, step: 'execute', kind: 'agent', commit: base },
    {
      type: 'step-ended',
      ...address,
      outcome: 'succeeded',
      costUsd: costUsd / sessions,
      excerpt: 'Done. '.repeat(400),
    },
  ]);
  return [
    { type: 'started', ...started, branch, home: 'main', base, origin, settings: {} },
    ...steps,
    complete
      ? { type: 'completed', commit: base, green: true, note: '' }
      : { type: 'paused', pause: { reason: 'operator', note: '' } },
  ];
}
