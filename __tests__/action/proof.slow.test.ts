import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Job } from '../support/hub/job.js';
import { willing } from '../support/scripted-agent.js';
import { expectEnding, stage } from '../support/staging.js';

const FILES = { '.gitignore': 'deps/\nout/\n', 'code.txt': 'old\n' };
const HEADER = 'http.https://github.example/.extraheader';
const WORK = `git config core.hooksPath gone; git tag mine; echo edited > deps/tool; touch deps/extra
  echo new > code.txt; mkdir test; echo 'grep -q new out/code.txt' > test/code.sh`;
const GATE = `echo "$GANTRY_PROOF" $(ls deps) $(cat deps/tool) >> ~/../log/gates; [ ! -e test ] || sh test/code.sh`;

test.each(['inline', 'steps'])(
  "with gates %s, the proof has what earlier steps left, and the workspace's repository is left alone",
  async (gates) => {
    const { project, hub } = await stage(willing({ 'prompt:execute': `${WORK}; cp code.txt out` }), FILES);
    const git = (cwd, ...args) => execFileSync('git', args, { cwd, env: project.env, encoding: 'utf8' }).trim();
    const prepare = (workspace) => {
      git(workspace, 'clone', '--quiet', hub.bare, '.');
      git(workspace, 'init', '--quiet', 'deps/other');
      git(join(workspace, 'deps/other'), 'config', HEADER, 'Authorization: Basic abc');
      project.write({ 'deps/tool': 'installed\n' }, workspace);
    };
    const job = new Job(hub, { prepare });
    const inputs = {
      plan: 'plan.md',
      pattern: 'task',
      decorate: 'false',
      gates,
      gate: GATE,
      setup: 'mkdir -p out; cp code.txt out',
    };

    let step = await job.action(inputs);
    while (job.env.GANTRY_NEXT === 'gate') step = await job.run('gantry gate').then(() => job.action(inputs));
    const { head } = expectEnding(step, 'complete');

    expect(project.lines('gates').slice(-2)).toEqual(['clean other tool installed', 'old_code other tool installed']);
    expect(step.summary).toContain('The new tests fail on the old code');
    const { workspace } = job;
    expect([
      git(workspace, 'rev-parse', 'HEAD'),
      git(workspace, 'status', '--porcelain'),
      git(workspace, 'tag'),
    ]).toEqual([head, '', '']);
    expect(readFileSync(join(workspace, 'out/code.txt'), 'utf8')).toBe('new\n');
    for (const file of ['.git/config', 'deps/other/.git/config'])
      expect(readFileSync(join(workspace, file), 'utf8')).not.toMatch(/hookspath|extraheader/i);
    expect([
      existsSync(join(workspace, '.git/objects/info/alternates')),
      readdirSync(join(workspace, '..')).filter((name) => name.endsWith('.git')),
    ]).toEqual([false, []]);
  },
);
