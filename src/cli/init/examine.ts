import { type Ci, readCi } from './ci/read.js';
import type { Preparation, Project } from './project.js';
import { type Command, isAmong, scriptOf } from './script.js';
import { type Found, survey } from './survey.js';

export interface Examination {
  readonly project: Project;
  readonly ci: Ci;
  readonly hasTests: boolean;
  /** The files that the guesses went by, where the CI runs no tests. */
  readonly evidence: readonly string[];
}

/** The repository's CI comes first. Where it gives no tests, the project's files suggest some. */
export function examine(root: string): Examination {
  const ci = readCi(root);
  const guesses = ci.runsTests ? [] : survey(root).filter(({ gate }) => gate || ci.gate.length === 0);
  const guessed = (part: 'setup' | 'gate'): Command[] =>
    guesses.flatMap((found) => {
      const directory = part === 'setup' && found.installsAtTop ? '.' : found.directory;
      return found[part] === undefined ? [] : [{ text: found[part], directory }];
    });
  const script = (part: 'setup' | 'gate'): string | undefined =>
    scriptOf([
      ...ci[part],
      ...guessed(part).filter((each, at, all) => !isAmong(each, [...ci[part], ...all.slice(0, at)])),
    ]);

  const { submodules, lfs, 'fetch-depth': depth } = ci.checkout;
  const project: Project = {
    inputs: {
      setup: script('setup'),
      gate: script('gate'),
      submodules: submodules === 'true' || submodules === 'recursive' ? submodules : undefined,
      lfs: lfs === 'true' ? lfs : undefined,
    },
    // Tools that take the version from git's tags need the whole history.
    checkout: depth === '0' ? { 'fetch-depth': 0 } : ci.steps.length > 0 ? {} : undefined,
    steps: [...ci.steps, ...toolsFor(guesses, ci.steps)],
    services: ci.services,
    env: ci.env,
    watched: ci.names.length > 0 ? ci.names : ['CI'],
  };
  const hasTests = ci.runsTests || guesses.some(({ gate }) => gate);
  return { project, ci, hasTests, evidence: guesses.map(({ evidence }) => evidence) };
}

/** What GitHub's runners lack, unless the CI's own steps have set that language up. */
function toolsFor(guesses: readonly Found[], taken: readonly Preparation[]): Preparation[] {
  const hasNode = taken.some(({ step }) => String(step.uses).startsWith('actions/setup-node@'));
  const wanted = guesses.filter(({ language }) => !(hasNode && language === 'node'));
  const version = wanted.find(({ node }) => node)?.node;
  return [
    ...(version ? [{ step: { uses: 'actions/setup-node@v6', with: { 'node-version': version } } }] : []),
    ...[...new Set(wanted.flatMap(({ tool }) => tool ?? []))].map((run) => ({ step: { run } })),
  ];
}
