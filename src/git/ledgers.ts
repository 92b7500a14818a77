import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import type { Environment } from '../process/child.js';
import { lines } from './command.js';
import type { Remote } from './remote.js';
import type { Repository } from './repository.js';

/** Takes the text of the file that a state commit holds. */
type Reader = (commit: string, text: string) => void;

/** So that no more than this many files are in memory. */
const AT_ONCE = 50;
/** Told of our commits, the server would take it that we have their files too. */
const WITHOUT_NEGOTIATION = ['-c', 'fetch.negotiationAlgorithm=noop'];
const FETCH = ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--no-auto-gc'];

/** Reads one file of JSON lines from each of these commits. One that lacks it is passed over. */
export async function readFromEach(
  repository: Repository,
  commits: readonly string[],
  path: string,
  read: Reader,
  env?: Environment,
): Promise<void> {
  for (let at = 0; at < commits.length; at += AT_ONCE) {
    const input = commits.slice(at, at + AT_ONCE).map((commit) => `${commit}:${path} ${commit}\n`);
    const output = await repository.git(['cat-file', '--batch=%(rest)'], { input: input.join(''), env });
    const [, ...parts] = `${output}\n`.replace(/^\w+:\S+ missing\n/gm, '').split(/^([0-9a-f]{40,64})\n/m);
    for (let index = 0; index < parts.length; index += 2) read(parts[index]!, parts[index + 1]!.slice(0, -1));
  }
}

/**
 * The same for commits on the server, without their history or their other files, and only for those made `since`.
 * They come into a partial clone that is then thrown away, since the user's own must not become one.
 */
export async function readFromEachOn(
  remote: Remote,
  commits: readonly string[],
  { path, since = 0 }: { path: string; since?: number },
  read: Reader,
): Promise<void> {
  if (commits.length === 0) return;
  const { repository, address } = remote;
  const clone = repository.scratch(`partial-${randomUUID()}`);
  const env = { GIT_DIR: clone, GIT_COMMON_DIR: clone };
  const fetch = (ids: readonly string[], ...flags: string[]): Promise<string> =>
    remote.exchange(
      [...WITHOUT_NEGOTIATION, ...FETCH, '--filter=blob:none', '--stdin', ...flags, address],
      ids.join('\n'),
      env,
    );
  const ask = (args: string[], ids: readonly string[]): Promise<string> =>
    repository.git([...args, '--stdin'], { input: `${ids.join('\n')}\n`, env });

  try {
    const format = commits[0]!.length === 64 ? 'sha256' : 'sha1';
    await repository.git(['init', '--quiet', '--bare', '--template=', `--object-format=${format}`], { env });
    await fetch(commits, '--depth=1');
    const recent = lines(await ask(['rev-list', '--no-walk', `--max-age=${Math.floor(since / 1000)}`], commits));
    if (recent.length === 0) return;

    // In a clone of depth 1 every commit is a root, so its diff lists all that it holds.
    const listed = lines(await ask(['diff-tree', '--root', '--no-commit-id'], recent));
    const blobs = listed.filter((line) => line.endsWith(`\t${path}`)).map((line) => line.split(' ')[3]!);
    if (blobs.length > 0) await fetch(blobs);
    await readFromEach(repository, recent, path, read, env);
  } finally {
    rmSync(clone, { recursive: true, force: true });
  }
}
