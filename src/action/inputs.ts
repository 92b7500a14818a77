import { MODEL_INPUTS, variableOfInput } from '../agent/environment.js';
import type { CheckoutOptions } from '../git/job-checkout.js';
import type { App } from '../github/credentials.js';
import { PUSH_INTERVAL_MS } from '../github/sync/delivery.js';
import { parseDuration, parseOptions } from '../options/parse.js';
import type { Settings } from '../options/settings.js';
import { Refusal } from '../pattern/refusal.js';
import type { Environment } from '../process/child.js';

export interface Inputs {
  /** The one of `plan`, `until` and `map` that is given. */
  readonly source?: { readonly input: (typeof SOURCES)[number]; readonly path: string };
  readonly prompt?: string;
  readonly pattern?: string;
  readonly parameters: Readonly<Record<string, string>>;
  readonly run?: string;
  readonly restart: boolean;
  readonly selfTest: boolean;
  readonly label: string;
  readonly base?: string;

  readonly settings: Partial<Settings>;
  readonly gatesAsSteps: boolean;
  /** With gates as steps: no gate step follows this one. */
  readonly lastStep: boolean;
  /** The job was cancelled before this step, which runs only to leave the run in order. */
  readonly cancelled: boolean;
  readonly checkout: CheckoutOptions;
  readonly agentVersion?: string;
  /** By the variable in which an agent looks for each. */
  readonly modelKeys: Readonly<Record<string, string>>;
  readonly jobTimeoutMs: number;
  readonly maxJobs: number;
  readonly pushIntervalMs: number;

  /** For the pull request. A team is `org/team`. */
  readonly reviewers: readonly string[];
  readonly labels: readonly string[];
  /** Logins in lower case, each with its `[bot]`. */
  readonly trustedBots: readonly string[];
  readonly maxCiRepairs: number;
  /** The file's name, in `.github/workflows`. */
  readonly ciWorkflow?: string;

  readonly token?: string;
  readonly app?: App;
  readonly signingKey?: string;
  readonly matrix?: 'start' | 'join';
  readonly matrixBranch?: string;
}

const SOURCES = ['plan', 'until', 'map'] as const;

export function readInputs(env: Environment): Inputs {
  const given = givenInputs(env);
  const word = <Word extends string>(name: string, ...words: Word[]): Word | undefined => {
    const found = words.find((candidate) => candidate === given[name]?.toLowerCase());
    if (found !== undefined || given[name] === undefined) return found;
    throw new Refusal(`The \`${name}\` input must be ${words.join(' or ')}, not "${given[name]}".`);
  };
  const submodules = word('submodules', 'true', 'false', 'recursive') ?? 'false';
  const pushInterval = env.GANTRY_PUSH_INTERVAL;

  return {
    source: sourceOf(given),
    prompt: given.prompt,
    pattern: given.pattern,
    parameters: parametersOf(given.params ?? ''),
    run: given.run,
    restart: word('restart', 'true', 'false') === 'true',
    selfTest: word('selftest', 'true', 'false') === 'true',
    label: given.label ?? 'gantry',
    base: given.base?.replace(/^refs\/heads\//, ''),

    settings: parseOptions(given, (name) => `The \`${name}\` input`),
    gatesAsSteps: word('gates', 'inline', 'steps') === 'steps',
    lastStep: env.GANTRY_LAST === 'true',
    cancelled: env.GANTRY_JOB_STATUS === 'cancelled',
    checkout: {
      lfs: word('lfs', 'true', 'false') === 'true',
      submodules: ({ true: 'top', false: 'none', recursive: 'recursive' } as const)[submodules],
    },
    agentVersion: given['agent-version'],
    modelKeys: Object.fromEntries(
      MODEL_INPUTS.flatMap((name) => (given[name] ? [[variableOfInput(name), given[name]]] : [])),
    ),
    jobTimeoutMs: parseDuration(given['job-timeout'] ?? '330m', 'The `job-timeout` input'),
    maxJobs: wholeNumber('max-jobs', given['max-jobs'] ?? '10', 1),
    pushIntervalMs: pushInterval ? parseDuration(pushInterval, 'GANTRY_PUSH_INTERVAL') : PUSH_INTERVAL_MS,

    reviewers: given.reviewers?.match(/[^\s,@]+/g) ?? [],
    labels: (given['pr-labels'] ?? '').split(/[,\n]/).flatMap((label) => label.trim() || []),
    trustedBots: botsOf(given['trusted-bots'] ?? ''),
    maxCiRepairs: wholeNumber('max-ci-repairs', given['max-ci-repairs'] ?? '2', 0),
    ciWorkflow: given['ci-workflow']?.replace(/^(\.\/)?\.github\/workflows\//, ''),

    token: given['github-token'],
    app: appOf(given),
    signingKey: given['ssh-signing-key'],
    matrix: word('matrix', 'start', 'join'),
    matrixBranch: given['matrix-branch'],
  };
}

type Given = Readonly<Record<string, string | undefined>>;

/** The runner cannot tell an empty input from an absent one. */
function givenInputs(env: Environment): Given {
  return Object.fromEntries(
    Object.entries(env)
      .filter(([name, value]) => name.startsWith('INPUT_') && value?.trim())
      .map(([name, value]) => [name.slice('INPUT_'.length).toLowerCase(), value?.trim()]),
  );
}

function sourceOf(given: Given): Inputs['source'] {
  const rivals = [...SOURCES, 'prompt'].filter((input) => given[input]);
  if (rivals.length > 1 && !given.run) {
    throw new Refusal(`Give only one of the inputs ${rivals.map((input) => `\`${input}\``).join(' and ')}.`);
  }
  return SOURCES.flatMap((input) => (given[input] ? [{ input, path: given[input] }] : []))[0];
}

function parametersOf(text: string): Record<string, string> {
  const lines = text.split('\n').filter((line) => line.trim() !== '');
  return Object.fromEntries(
    lines.map((line) => {
      const [, name, value = ''] = /^\s*([\w-]+)\s*=(.*)/.exec(line) ?? [];
      if (name) return [name, value.trim()];
      throw new Refusal(`Each line of the \`params\` input must read name=value, and "${line.trim()}" does not.`);
    }),
  );
}

function wholeNumber(input: string, text: string, least: 0 | 1): number {
  if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
  throw new Refusal(`The \`${input}\` input must be a whole number${least ? ' above zero' : ''}, not "${text}".`);
}

/** GitHub shows a bot's name without the `[bot]` that its login has, and a person may own the bare name. */
function botsOf(text: string): string[] {
  return (text.toLowerCase().match(/[^\s,@]+/g) ?? []).map((name) => name.replace(/(\[bot\])?$/, '[bot]'));
}

function appOf({ 'app-id': id, 'app-private-key': privateKey }: Given): App | undefined {
  if (id && privateKey) return { id, privateKey };
  if (!id && !privateKey) return undefined;
  throw new Refusal(
    `The \`${id ? 'app-private-key' : 'app-id'}\` input is empty, and an App needs both \`app-id\` and \`app-private-key\`. ` +
      'A secret that does not exist arrives as an empty input.',
  );
}
