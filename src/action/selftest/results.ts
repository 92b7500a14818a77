import { RemoteError } from '../../git/remote-error.js';
import { messageOf } from '../../github/publish/failures.js';
import { refusalOf } from '../../github/sync/push-advice.js';
import { blocks, row, table } from '../../report/markdown/blocks.js';
import { inline } from '../../report/markdown/text.js';

const permission = (name: string): string => `Add \`${name}: write\` to the workflow's \`permissions\`.`;

/** In the order of the table. */
const TRIALS = {
  sandbox: {
    title: 'The sandbox starts',
    fix: 'Install bubblewrap and let it create namespaces, as the step "Set up the sandbox" does on Ubuntu.',
  },
  branch: {
    title: 'Pushing a branch',
    fix: `${permission('contents')} Exempt \`gantry/**\` under Settings, Rules.`,
  },
  stateRef: {
    title: 'Pushing to `refs/gantry/`',
    fix: 'Let Gantry bypass the ruleset that refuses it. If the workflows rule does, use an App with the `workflows` permission.',
  },
  check: { title: 'Posting a check', fix: permission('checks') },
  status: { title: 'Posting a commit status', fix: permission('statuses') },
  handOver: {
    title: 'Handing the run to a new job',
    fix: `${permission('actions')} The workflow must be on the default branch.`,
  },
  run: { title: 'A whole run, with a red gate repaired', fix: "Fix the rows above first. The job's log has the rest." },
  pullRequest: {
    title: 'Opening a pull request',
    fix: `Switch on "Allow GitHub Actions to create and approve pull requests", under Settings, Actions, General. ${permission('pull-requests')}`,
  },
  ready: {
    title: 'Marking it ready for review',
    fix: `${permission('pull-requests')} It needs \`contents: write\` too.`,
  },
  comment: { title: 'Commenting on it', fix: permission('pull-requests') },
  cleanUp: {
    title: 'Cleaning up',
    fix: 'Delete the branches `gantry/gantry-selftest-*` by hand, and allow their deletion under Settings, Rules.',
  },
} as const;

export type Trial = keyof typeof TRIALS;

/** What the self-test has tried so far. */
export class Results {
  /** The problem of each trial that had one. */
  readonly #outcomes = new Map<Trial, string | undefined>();

  get failures(): string[] {
    return [...this.#outcomes].flatMap(([trial, problem]) =>
      problem === undefined ? [] : `${TRIALS[trial].title}: ${problem}\n${TRIALS[trial].fix}`,
    );
  }

  /** Whether it passed. It fails by throwing. */
  async record(trial: Trial, work: () => unknown): Promise<boolean> {
    try {
      await work();
      this.#outcomes.set(trial, undefined);
      return true;
    } catch (error) {
      this.#outcomes.set(trial, messageOf(error instanceof RemoteError ? refusalOf(error) : error));
      return false;
    }
  }

  /** `untried` stands in the rows that have no result. */
  markdown(untried: string): string {
    const rows = Object.entries(TRIALS).map(([trial, { title, fix }]) => {
      const problem = this.#outcomes.get(trial as Trial);
      if (problem !== undefined) return row([title, `❌ ${inline(problem, 600)}`, fix]);
      return row([title, this.#outcomes.has(trial as Trial) ? '✅ Passed' : untried, '']);
    });
    return blocks('## Gantry self-test', table(['Trial', 'Result', 'Fix'], rows));
  }
}
