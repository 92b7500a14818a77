import { execFileSync } from 'node:child_process';
import { stringify } from 'smol-toml';
import { Project } from './project.js';
import { BREAKABLE_GATE } from './scripted-agent.js';

/** A pattern file whose entry is `main`. A pattern is its list of steps, or a table with `parameters` and `steps`. */
export function patternFile(patterns, header = {}) {
  const tables = Object.entries(patterns).map(([name, body]) => [name, Array.isArray(body) ? { steps: body } : body]);
  const all = Object.fromEntries(tables);
  const source = { name: 'plan_source', kind: 'path', declared_plan_source: true };
  all.main = { ...all.main, parameters: [source, ...(all.main.parameters ?? [])] };
  return stringify({
    header: { pattern_language_compatibility: '3', entry: 'main', description: 'A test.', ...header },
    patterns: all,
  });
}

export const agent = (name, more = {}) => ({ name, type: 'agent', prompt: 'execute', ...more });
export const gate = (name, command = 'bin/gate', more = {}) => ({ name, type: 'gate', command, ...more });
export const command = (name, run, more = {}) => ({ name, type: 'command', run, ...more });
export const call = (name, pattern, more = {}) => ({ name, type: 'call', pattern, ...more });
export const each = (name, directory, body, more = {}) => ({ name, type: 'for', list: { directory }, body, ...more });
export const stop = (note, more = {}) => ({ type: 'stop', note, ...more });
export const verdict = (name, ...values) => ({ name, path: `state/${name}.txt`, values });

/** The arguments that run the pattern of `projectWith`. */
export const RUN = ['--pattern', './p.toml', 'plan.md', '--no-decorate'];

/** A project with a plan, a gate that is red while `broken` exists, and that pattern. */
export function projectWith(patterns, behaviours = {}, { header = {}, files = {} } = {}) {
  const project = new Project({
    'plan.md': 'Do the work.\n',
    'bin/gate': BREAKABLE_GATE,
    'p.toml': patternFile(patterns, header),
    ...files,
  });
  return project.agent(behaviours);
}

export function taskFile(check, prose = 'Do this task.') {
  return `+++\ngate = ${JSON.stringify(check)}\n+++\n${prose}\n`;
}

export function isAlive(pid) {
  try {
    return !/^Z/.test(execFileSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).trim());
  } catch {
    return false;
  }
}
