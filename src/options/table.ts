import * as z from 'zod';
import { duration, filled } from '../pattern/schema/words.js';
import { StageOptions } from './stage.js';
import { AGENT_NAMES, dollars, list, onOff, wholeNumber } from './values.js';

/** All that there is to say about one option. `npm run docs:options` copies it into `action.yml` and the docs. */
export interface OptionRow {
  /** Its name as a flag, as a key of `.gantry/config.toml` and as an input of the Action. */
  readonly key: string;
  readonly schema: z.ZodType;
  /** As a user would write it. */
  readonly default?: string | number | boolean | object;
  /** What the Action uses instead. */
  readonly actionDefault?: string;
  /** The flag's argument, such as `<command>`. `on` and `off` take none: they are `--key` and `--no-key`. */
  readonly flag?: `<${string}>` | 'on' | 'off';
  /** False when the Action has no such input. */
  readonly input?: false;
  readonly group: 'The agent' | 'The project' | 'Limits';
  readonly help: string;
}

/** By the name of the setting, which the ledger stores. */
export const OPTIONS = {
  agent: {
    key: 'agent',
    schema: z.enum(AGENT_NAMES),
    flag: '<name>',
    group: 'The agent',
    help: '`claude`, `codex` or `opencode`. By default, the first that is installed or, in the Action, has a key.',
  },
  model: {
    key: 'model',
    schema: filled,
    flag: '<model>',
    group: 'The agent',
    help: "The model, as the agent's CLI names it.",
  },
  agentCommand: {
    key: 'agent-command',
    schema: filled,
    flag: '<command>',
    group: 'The agent',
    help: 'Any other agent, as `bash` text. It reads the prompt on standard input.',
  },
  stages: {
    key: 'stages',
    schema: z.record(z.string(), StageOptions),
    default: {},
    input: false,
    group: 'The agent',
    help: 'A table for each stage that has its own `agent`, `model`, `fallback-model`, `effort`, `args` or `mcp` servers.',
  },
  decorate: {
    key: 'decorate',
    schema: onOff,
    default: true,
    flag: 'off',
    group: 'The agent',
    help: 'Whether a cheap model writes commit messages, titles and summaries.',
  },
  relay: {
    key: 'relay',
    schema: onOff,
    flag: 'on',
    group: 'The agent',
    help: 'Whether agent CLIs reach the model through a relay that keeps the API key from them. By default, only on a runner.',
  },
  allowHosts: {
    key: 'allow-hosts',
    schema: list,
    default: [],
    flag: '<host>',
    group: 'The agent',
    help: 'The only hosts that agents and gates may reach besides the model, such as `*.example.com`. It needs the sandbox.',
  },
  sandbox: {
    key: 'sandbox',
    schema: z.enum(['auto', 'required', 'off']),
    default: 'off',
    actionDefault: 'auto',
    flag: '<mode>',
    group: 'The agent',
    help: '`auto` confines agents and gates where bubblewrap works, `required` refuses to run elsewhere, and `off` never does.',
  },

  gate: {
    key: 'gate',
    schema: filled,
    flag: '<command>',
    group: 'The project',
    help: 'The command that judges the work, such as `npm test`. Without it an agent writes one.',
  },
  goalCheck: {
    key: 'goal-check',
    schema: filled,
    flag: '<command>',
    group: 'The project',
    help: 'The command that exits 0 when the goal of `until` holds. Without it an agent writes one.',
  },
  gateRetries: {
    key: 'gate-retries',
    schema: wholeNumber(2),
    default: 0,
    flag: '<count>',
    group: 'The project',
    help: 'How often a red gate runs again. One that then passes is reported as flaky.',
  },
  proof: {
    key: 'proof',
    schema: onOff,
    default: true,
    flag: 'off',
    group: 'The project',
    help: 'Whether the finished work is proved: on a fresh clone, against the old tests, and against the old code.',
  },
  testFiles: {
    key: 'test-files',
    schema: list,
    default: [],
    flag: '<glob>',
    group: 'The project',
    help: 'Files that are tests, beside those that the proof takes for tests by their names. `!glob` says that files are not.',
  },
  gateContainers: {
    key: 'gate-containers',
    schema: onOff,
    default: false,
    flag: 'on',
    group: 'The project',
    help: 'Whether gates and services in the sandbox may reach Docker or Podman. Agents never may.',
  },
  gateEnv: {
    key: 'gate-env',
    schema: list,
    default: [],
    flag: '<variable>',
    group: 'The project',
    help: 'Variables with model credentials that gates, commands and `setup` get too, such as `AWS_SECRET_ACCESS_KEY`.',
  },
  setup: {
    key: 'setup',
    schema: filled,
    flag: '<command>',
    group: 'The project',
    help: 'The command that prepares a worktree, such as `npm ci`.',
  },
  copy: {
    key: 'copy',
    schema: list,
    default: [],
    flag: '<glob>',
    input: false,
    group: 'The project',
    help: 'Untracked or ignored files to copy into each worktree, such as `.env`.',
  },
  protect: {
    key: 'protect',
    schema: list,
    default: [],
    flag: '<glob>',
    group: 'The project',
    help: 'Files that no step may change, as `.gitignore` would name them. A plain path starts at the root.',
  },
  finish: {
    key: 'finish',
    schema: z.enum(['merge', 'squash', 'branch']),
    default: 'merge',
    flag: '<how>',
    input: false,
    group: 'The project',
    help: "`merge` fast-forwards your branch. `squash` gives it the work as one commit. `branch` leaves the work on the run's own.",
  },
  signOff: {
    key: 'sign-off',
    schema: onOff,
    default: false,
    flag: 'on',
    group: 'The project',
    help: "Whether each commit gets a `Signed-off-by` line in its author's name, for a repository that checks the DCO.",
  },

  maxSessions: {
    key: 'max-sessions',
    schema: wholeNumber(200),
    default: 200,
    flag: '<count>',
    group: 'Limits',
    help: 'The run pauses after this many agent sessions.',
  },
  maxCostUsd: {
    key: 'max-cost-usd',
    schema: dollars,
    default: 50,
    flag: '<dollars>',
    group: 'Limits',
    help: 'The run pauses once it has cost this many dollars.',
  },
  maxMonthlyCostUsd: {
    key: 'max-monthly-cost-usd',
    schema: dollars,
    flag: '<dollars>',
    group: 'Limits',
    help: "A run pauses once all of the repository's runs have cost this many dollars in the calendar month.",
  },
  sessionTimeoutMs: {
    key: 'session-timeout',
    schema: duration,
    default: '60m',
    flag: '<time>',
    group: 'Limits',
    help: 'A session that takes longer has failed.',
  },
  silenceTimeoutMs: {
    key: 'silence-timeout',
    schema: duration,
    default: '20m',
    flag: '<time>',
    group: 'Limits',
    help: 'A session of an agent CLI that shows no sign of life for this long is ended.',
  },
  gateTimeoutMs: {
    key: 'gate-timeout',
    schema: duration,
    default: '30m',
    flag: '<time>',
    group: 'Limits',
    help: 'A gate that takes longer is red.',
  },
} as const satisfies Record<string, OptionRow>;

export type SettingName = keyof typeof OPTIONS;

export const OPTION_ROWS = Object.entries(OPTIONS) as [SettingName, OptionRow][];

/** A flag that may be repeated, and an input with an item on each line. */
export function isList(row: OptionRow): boolean {
  return row.schema === list;
}
