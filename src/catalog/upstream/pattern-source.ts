import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { cloneFiles } from '../../git/create.js';
import { Refusal } from '../../pattern/refusal.js';
import type { Environment } from '../../process/child.js';
import type { Catalog } from '../catalog.js';
import { readText } from '../files.js';
import { scenariosBeside, type Tier } from '../tiers.js';
import { openIndex } from './index-source.js';
import type { PatternSource, Source } from './origin.js';

export interface Home {
  readonly catalog: Catalog;
  readonly root: string;
  readonly env: Environment;
}

/** Where a repository may keep each kind of file. The first hit wins. */
const GIT_FOLDERS = {
  patterns: ['.gantry/patterns', 'patterns', 'patterns/library', '.'],
  'agent-prompts': ['.gantry/agent-prompts', 'agent-prompts', 'prompts'],
};

export async function withSource<T>(source: Source, home: Home, use: (read: PatternSource) => Promise<T>): Promise<T> {
  if ('tier' in source) return use(tierSource(home.catalog, source.tier));
  if ('index' in source) {
    const url = isRemote(source.index) ? source.index : pathToFileURL(resolve(home.root, source.index)).href;
    return use(await openIndex(url));
  }

  const directory = mkdtempSync(join(tmpdir(), 'gantry-pattern-'));
  try {
    await clone(source.git, directory, home);
    return await use(folderSource(directory));
  } finally {
    rmSync(directory, { recursive: true, force: true });
  }
}

/** A URL, or git's `host:path`. Anything else is a path on this machine. */
export function isRemote(address: string): boolean {
  return /^[^/]+:/.test(address);
}

function tierSource({ patterns }: Catalog, tier: Tier): PatternSource {
  // A global copy that has been reset is the bundled file again.
  const files = patterns.filter((file) => file.tier === tier || (tier === 'global' && file.tier === 'bundled'));
  return (path) => {
    const [, name, isScenarios] = /^patterns\/(.*?)(\.test)?\.toml$/.exec(path) ?? [];
    const file = files.find((file) => file.name === name);
    return file && readText(isScenarios ? scenariosBeside(file.path) : file.path);
  };
}

function folderSource(directory: string): PatternSource {
  return (path) => {
    const [kind, ...rest] = path.split('/') as [keyof typeof GIT_FOLDERS, ...string[]];
    const texts = GIT_FOLDERS[kind].map((folder) => readText(join(directory, folder, ...rest), path));
    return texts.find((text) => text !== undefined);
  };
}

async function clone(address: string, directory: string, { root, env }: Home): Promise<void> {
  const [url = '', ref] = address.split('#');
  const { ok, stderr } = await cloneFiles({ url, ref, directory }, { cwd: root, env });
  if (!ok) throw new Refusal(`${address} could not be cloned. Check the address and your access to it.\n${stderr}`);
}
