import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { Environment } from '../process/child.js';
import { NETWORK_TIMEOUT_MS } from './command.js';
import { listRefs } from './ls-refs.js';
import { RemoteError } from './remote-error.js';
import type { Repository } from './repository.js';

/** How git gets its credentials, where they do not come from the user's own configuration. */
export interface Authority {
  /** Called before each exchange. */
  refresh(): Promise<void>;
  /** Drops credentials that the server has rejected. False when there are no others to be had. */
  renew(): boolean;
  /** Sends a protocol v2 request to the server's `git-upload-pack`, with those credentials. */
  uploadPack(request: string): Promise<Response>;
}

export const ORIGIN = 'origin';

/** Undefined for a clone that has none. */
export function originOf(repository: Repository): Remote | undefined {
  return repository.setting(`remote.${ORIGIN}.url`) === undefined ? undefined : new Remote(repository, ORIGIN);
}

/** The repository on the server. A shallow clone stays shallow, and a full one full. */
export class Remote {
  /** Git locks the list of a shallow clone's cuts. */
  readonly #oneFetch = pLimit(1);

  constructor(
    readonly repository: Repository,
    /** A URL, or a remote's name. */
    readonly address: string,
    private readonly authority?: Authority,
  ) {}

  /** The commit of each ref that one of these globs matches. */
  async list(...globs: string[]): Promise<Map<string, string>> {
    const { authority } = this;
    if (authority) return this.#authorized(() => listRefs((request) => authority.uploadPack(request), globs));

    const lines = (await this.exchange(['ls-remote', '--refs', this.address, ...globs])).split('\n').filter(Boolean);
    return new Map(lines.map((line) => line.split('\t').reverse() as [string, string]));
  }

  async tip(branch: string): Promise<string | undefined> {
    const ref = `refs/heads/${branch}`;
    return (await this.list(ref)).get(ref);
  }

  async defaultBranch(): Promise<string | undefined> {
    return /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(
      await this.exchange(['ls-remote', '--symref', this.address, 'HEAD']),
    )?.[1];
  }

  /** Brings those of these commits that are not here. A shallow clone takes none of their history. */
  async fetch(...commits: string[]): Promise<void> {
    const missing = await this.#missing(commits);
    if (missing.length > 0) await this.#fetch(missing, 1);
  }

  /** Brings both commits and, to a shallow clone, little more of their history than shows where they meet. */
  async connect(a: string, b: string): Promise<void> {
    await this.fetch(a, b);
    for (let depth = 4; !(await this.repository.attempt(['merge-base', a, b])).ok; depth *= 2) {
      const cuts = await this.#cutsBelow(a, b);
      if (cuts.length === 0) return;
      await this.#fetch(cuts, depth);
    }
  }

  /** Brings all that lies between a commit and one of its ancestors. */
  async fetchSince(ancestor: string, commit: string): Promise<void> {
    await this.connect(ancestor, commit);
    for (let depth = 4; ; depth *= 2) {
      const line = await this.repository.git(['rev-list', '--first-parent', commit, `^${ancestor}`]);
      const oldest = line.trim().split('\n').at(-1) ?? '';
      if (oldest === '' || !(await this.#cutsBelow(oldest)).includes(oldest)) return;
      await this.#fetch([oldest], depth);
    }
  }

  /** All the refs move, or none. */
  async push(refspecs: readonly string[], ...flags: string[]): Promise<void> {
    await this.exchange([
      'push',
      '--atomic',
      '--quiet',
      '--no-signed',
      '--no-follow-tags',
      '--recurse-submodules=no',
      ...flags,
      this.address,
      ...refspecs,
    ]);
  }

  /** Deletes these refs, unless one of them has moved from its commit. */
  async deleteAt(refs: ReadonlyMap<string, string>): Promise<void> {
    if (refs.size === 0) return;
    const leases = [...refs].map(([ref, commit]) => `--force-with-lease=${ref}:${commit}`);
    await this.push(
      [...refs.keys()].map((ref) => `:${ref}`),
      ...leases,
    );
  }

  /** Any git command that talks to the server. */
  exchange(args: string[], input?: string, env?: Environment): Promise<string> {
    return this.#authorized(async () => {
      const { ok, stdout, stderr } = await this.repository.attempt(args, { input, env, timeoutMs: NETWORK_TIMEOUT_MS });
      if (!ok) throw new RemoteError(stderr.trim());
      return stdout;
    });
  }

  #authorized<Result>(work: () => Promise<Result>): Promise<Result> {
    const once = async (): Promise<Result> => {
      await this.authority?.refresh().catch((error: Error) => Promise.reject(new RemoteError(error.message)));
      return work();
    };
    return once().catch((error: unknown) => {
      if (error instanceof RemoteError && error.unauthenticated && this.authority?.renew()) return once();
      throw error;
    });
  }

  #fetch(commits: string[], depth: number): Promise<void> {
    return this.#oneFetch(async () => {
      const shallow = this.#cuts().length > 0 || !(await this.repository.git(['rev-list', '--all', '--max-count=1']));
      const flags = [
        '--quiet',
        '--no-tags',
        '--no-write-fetch-head',
        '--no-recurse-submodules',
        '--no-auto-gc',
        '--stdin',
      ];
      await this.exchange(
        ['fetch', ...flags, ...(shallow ? [`--depth=${depth}`] : []), this.address],
        commits.join('\n'),
      );
      if (shallow) await this.#fixCuts();
    });
  }

  /** `--depth` cuts history where it ends, even at a commit whose parents are here. */
  async #fixCuts(): Promise<void> {
    const cuts = this.#cuts();
    if (cuts.length === 0) return;

    const raw = await this.repository.git(['rev-list', '--no-walk', '--pretty=raw', '--stdin'], {
      input: cuts.join('\n'),
    });
    const commits = raw
      .split(/^commit /m)
      .slice(1)
      .map((text) => ({
        id: text.slice(0, text.search(/\s/)),
        parents: text.match(/(?<=^parent )\w+$/gm) ?? [],
      }));
    const missing = await this.#missing(commits.flatMap(({ parents }) => parents));
    // A root stays listed: git takes it for a cut, and so keeps the clone shallow.
    const kept = commits.filter(({ parents }) => parents.length === 0 || parents.some((id) => missing.includes(id)));
    if (kept.length > 0) writeFileSync(this.#shallowFile, kept.map(({ id }) => `${id}\n`).join(''));
    else rmSync(this.#shallowFile);
  }

  /** The commits at which these histories are cut short. */
  async #cutsBelow(...tips: string[]): Promise<string[]> {
    const ends = (await this.repository.git(['rev-list', '--max-parents=0', ...tips])).split('\n');
    const cuts = this.#cuts().filter((cut) => ends.includes(cut));
    const texts = await Promise.all(cuts.map((cut) => this.repository.git(['cat-file', 'commit', cut])));
    return cuts.filter((_, index) => /^tree \w+\nparent /.test(texts[index] ?? ''));
  }

  async #missing(commits: string[]): Promise<string[]> {
    if (commits.length === 0) return [];
    const found = await this.repository.git(['cat-file', '--batch-check'], {
      input: `${[...new Set(commits)].join('\n')}\n`,
    });
    return found.match(/^\w+(?= missing$)/gm) ?? [];
  }

  #cuts(): string[] {
    return existsSync(this.#shallowFile) ? readFileSync(this.#shallowFile, 'utf8').split('\n').filter(Boolean) : [];
  }

  get #shallowFile(): string {
    return join(this.repository.commonDirectory, 'shallow');
  }
}
