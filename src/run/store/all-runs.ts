import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { signatureOf } from '../../git/file-stats.js';
import { readFromEach, readFromEachOn } from '../../git/ledgers.js';
import { refTips } from '../../git/refs.js';
import type { Remote } from '../../git/remote.js';
import { stateRef } from '../../git/state-ref.js';
import { type Digest, digestOf } from '../../ledger/digest.js';
import { parseLedger } from '../../ledger/format.js';
import { viewOf } from '../../ledger/view.js';
import { GOAL_CHECK, LEDGER } from './layout.js';
import { readLedgerText } from './ledger-file.js';
import { listRuns } from './list.js';
import { pathsOf } from './paths.js';
import type { RunStorage } from './storage.js';

export interface AllRuns {
  /** The one that was started last comes first. */
  readonly digests: Digest[];
  /** The runs whose ledgers are damaged, or are from a newer Gantry. */
  readonly unreadable: string[];
}

/** Raise the number whenever `Digest` changes. */
const CACHE = 'digests-1.json';

/** Reads the runs of this clone and of a server. A ledger is read once: its digest is cached by commit, or by file. */
export class RunIndex {
  readonly #file: string;
  /** Null for a ledger that cannot be read. */
  readonly #digests: Map<string, Digest | null>;
  readonly #requested = new Set<string>();

  /** Runs on the server that have not moved `since` may be left out. */
  constructor(
    private readonly storage: RunStorage,
    private readonly since?: number,
  ) {
    this.#file = join(storage.machineRoot, CACHE);
    this.#digests = new Map(readCache(this.#file));
  }

  /** Brings the ledgers of the state refs among the server's `refs`. */
  async fetch(remote: Remote, refs: ReadonlyMap<string, string>): Promise<void> {
    const here = new Set((await refTips(this.storage.repository, stateRef('*'))).values());
    const wanted = statesIn(refs)
      .map(([, commit]) => commit)
      .filter((commit) => !here.has(commit) && !this.#digests.has(commit) && !this.#requested.has(commit));
    await readFromEachOn(remote, wanted, { path: LEDGER, since: this.since }, this.#take);
    for (const commit of wanted) this.#requested.add(commit);
  }

  /** Each run as its newest copy has it: in its folder, in its ref here, or in these refs, which have been fetched. */
  async read(serverRefs: ReadonlyMap<string, string> = new Map()): Promise<AllRuns> {
    const { storage } = this;
    const inRefs = statesIn(await refTips(storage.repository, stateRef('*')));
    const unknown = inRefs.map(([, commit]) => commit).filter((commit) => !this.#digests.has(commit));
    await readFromEach(storage.repository, unknown, LEDGER, this.#take);

    const inFolders = (await listRuns(storage)).map((id): [string, string] => {
      const { ledger } = pathsOf(storage, id);
      const key = `${id} ${signatureOf(ledger)}`;
      const text = this.#digests.has(key) ? '' : readLedgerText(ledger);
      if (text !== '') this.#take(key, text);
      return [id, key];
    });

    const copies = [...inFolders, ...inRefs, ...statesIn(serverRefs)];
    const newest = new Map<string, Digest>();
    for (const [id, key] of copies) {
      const digest = this.#digests.get(key);
      if (digest?.id === id && digest.updatedAt >= (newest.get(id)?.updatedAt ?? '')) newest.set(id, digest);
    }
    this.#writeCache(copies.map(([, key]) => key));

    const damaged = copies.filter(([id, key]) => this.#digests.get(key) === null && !newest.has(id));
    return {
      digests: [...newest.values()].sort((a, b) => b.startedAt.localeCompare(a.startedAt)),
      unreadable: [...new Set(damaged.map(([id]) => id))],
    };
  }

  readonly #take = (key: string, ledger: string): void => {
    try {
      this.#digests.set(key, digestOf(viewOf(parseLedger(ledger, key)), GOAL_CHECK));
    } catch {
      this.#digests.set(key, null);
    }
  };

  /** What could not be read is tried again by the next process, which may be a newer Gantry. */
  #writeCache(keys: readonly string[]): void {
    const entries = keys.map((key) => [key, this.#digests.get(key)]).filter(([, digest]) => digest);
    const draft = `${this.#file}.${process.pid}`;
    mkdirSync(this.storage.machineRoot, { recursive: true });
    writeFileSync(draft, JSON.stringify(entries));
    renameSync(draft, this.#file);
  }
}

function statesIn(refs: ReadonlyMap<string, string>): [id: string, commit: string][] {
  return [...refs].flatMap(([ref, commit]) => {
    const id = ref.split('/')[2] ?? '';
    return ref === stateRef(id) ? [[id, commit]] : [];
  });
}

function readCache(file: string): [string, Digest][] {
  try {
    return JSON.parse(readFileSync(file, 'utf8')) as [string, Digest][];
  } catch {
    return [];
  }
}
