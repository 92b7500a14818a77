import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../process/child.js';
import { insist, runGit } from './command.js';

const SETTINGS = [
  'user.name=Gantry',
  'user.email=gantry@localhost',
  'commit.gpgSign=false',
  'core.hooksPath=/dev/null',
  'maintenance.auto=false',
  'init.defaultBranch=main',
];

/** The mirror's git repository. Each commit takes only the named paths, so the user's other edits stay theirs. */
export class MirrorHistory {
  constructor(
    private readonly directory: string,
    private readonly env: Environment,
  ) {}

  async open(): Promise<void> {
    if (!existsSync(join(this.directory, '.git', 'HEAD'))) await this.#git('init', '--quiet');
  }

  /** Those of the paths that differ from the last commit. */
  async uncommitted(paths: readonly string[]): Promise<string[]> {
    if (paths.length === 0) return [];
    const status = await this.#git('status', '--porcelain', '-z', '--no-renames', '-uall', '--ignored', '--', ...paths);
    return status.split('\0').flatMap((line) => (line === '' ? [] : line.slice('XY '.length)));
  }

  /** Gives the commit that holds the paths as they are now. */
  async commit(paths: readonly string[], subject: string): Promise<string> {
    const changed = await this.uncommitted(paths);
    if (changed.length > 0) {
      await this.#git('add', '--all', '--force', '--', ...changed);
      await this.#git('commit', '--quiet', '--allow-empty', '--message', subject, '--', ...changed);
    }
    return this.#git('rev-parse', '--short', 'HEAD');
  }

  async #git(...args: string[]): Promise<string> {
    const result = await runGit([...SETTINGS.flatMap((setting) => ['-c', setting]), ...args], {
      cwd: this.directory,
      env: {
        PATH: this.env.PATH,
        GIT_DIR: join(this.directory, '.git'),
        GIT_WORK_TREE: this.directory,
        GIT_CONFIG_NOSYSTEM: '1',
        GIT_LITERAL_PATHSPECS: '1',
      },
    });
    return insist(args, result);
  }
}
