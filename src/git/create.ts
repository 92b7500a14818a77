import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../process/child.js';
import { type GitResult, insist, runGit } from './command.js';

const CLONE_TIMEOUT_MS = 120_000;

/** Makes a folder a repository, whose first commit holds all of its files. */
export async function createRepository(
  cwd: string,
  env: Environment,
  { name, email, message }: { name: string; email: string; message: string },
): Promise<void> {
  const commands = [
    ['init', '--quiet', '--initial-branch=main'],
    ['config', 'user.name', name],
    ['config', 'user.email', email],
    ['add', '--all'],
    ['commit', '--quiet', '--message', message],
  ];
  for (const args of commands) insist(args, await runGit(args, { cwd, env }));
}

/** Clones one commit of a repository that is not trusted. */
export function cloneFiles(
  { url, ref, directory }: { url: string; ref?: string; directory: string },
  { cwd, env }: { cwd: string; env: Environment },
): Promise<GitResult> {
  // Links are checked out as plain files, so that none can lead to a file of the user's.
  const settings = ['core.symlinks=false', 'core.hooksPath=/dev/null', 'protocol.ext.allow=never'];
  const args = ['clone', '--quiet', '--depth=1', ...(ref ? [`--branch=${ref}`] : []), '--', url, directory];
  return runGit([...settings.flatMap((one) => ['-c', one]), ...args], {
    cwd,
    env: { ...env, GIT_TERMINAL_PROMPT: '0', GIT_LFS_SKIP_SMUDGE: '1' },
    timeoutMs: CLONE_TIMEOUT_MS,
  });
}

/** The least that git takes for a repository. */
export function markAsRepository(folder: string): void {
  for (const name of ['objects', 'refs']) mkdirSync(join(folder, '.git', name), { recursive: true });
  writeFileSync(join(folder, '.git', 'HEAD'), 'ref: refs/heads/main\n');
}
