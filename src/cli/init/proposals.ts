import { join } from 'node:path';
import { Refusal } from '../../pattern/refusal.js';

/** How a project is installed and tested on a fresh runner. */
export interface Proposal {
  /** The file that it was worked out from. */
  readonly evidence: string;
  readonly language: string;
  readonly setup?: string;
  readonly gate?: string;
  /** Installs a program that GitHub's runners do not come with. */
  readonly tool?: string;
  /** The version of Node that the project asks for. */
  readonly node?: string;
  /** It is a member of a workspace, whose root installs it. */
  readonly installsAtTop?: boolean;
}

export interface Files {
  readonly has: (name: string) => boolean;
  /** The names in a folder, or none where there is no such folder. */
  readonly list: (folder: string) => string[];
  /** The folders at the top, but for those that are repositories of their own. */
  readonly folders: () => string[];
  /** Empty when there is no such file. */
  readonly read: (name: string) => string;
}

interface Manifest {
  readonly scripts?: { readonly test?: string };
  readonly packageManager?: string;
}

const BY_FILE: readonly Proposal[] = [
  {
    evidence: 'uv.lock',
    language: 'python',
    tool: 'pipx install uv',
    setup: 'uv sync --locked',
    gate: 'uv run pytest',
  },
  {
    evidence: 'poetry.lock',
    language: 'python',
    tool: 'pipx install poetry',
    setup: 'poetry install',
    gate: 'poetry run pytest',
  },
  { evidence: 'go.mod', language: 'go', setup: 'go mod download', gate: 'go test ./...' },
  { evidence: 'Cargo.toml', language: 'rust', setup: 'cargo fetch', gate: 'cargo test' },
  { evidence: 'gradlew', language: 'java', gate: './gradlew test' },
  { evidence: 'mvnw', language: 'java', gate: './mvnw --batch-mode verify' },
  { evidence: 'pom.xml', language: 'java', gate: 'mvn --batch-mode verify' },
];

/** The first for each language in one folder. `top` is the repository's root. */
export function proposalsFor(files: Files, top: Files): Proposal[] {
  const { has } = files;
  const declared = [node(files, top), ...BY_FILE.filter(({ evidence }) => has(evidence))].filter((each) => !!each);
  // Projects in other languages keep their tools' requirements in such files too.
  const isPython = pythonTest(files) !== undefined || (files === top && !declared.some(({ gate }) => gate));
  const plain = isPython ? pip(files, ['pyproject.toml', 'setup.py', 'requirements.txt'].find(has)) : undefined;
  const all = plain ? [...declared, plain] : declared;
  return all.filter((proposal) => all.find(({ language }) => language === proposal.language) === proposal);
}

export function lastResort(files: Files): Proposal | undefined {
  return make(files) ?? pip(files, pythonTest(files));
}

export function hasOwnDependencies({ list }: Files): boolean {
  return list('.').some((name) => /^(go\.mod|package-lock\.json|pnpm-lock\.yaml|.*\.lockb?)$/.test(name));
}

function node(files: Files, top: Files): Proposal | undefined {
  if (!files.has('package.json')) return undefined;
  const { scripts } = parseManifest(files.read('package.json'), files === top);
  const hasWorkspaces = top.has('pnpm-workspace.yaml') || top.read('package.json').includes('"workspaces"');
  const isInWorkspace = hasWorkspaces && !hasOwnDependencies(files);
  const owner = isInWorkspace ? top : files;
  const { packageManager = '' } = parseManifest(owner.read('package.json'), false);
  const { test, ...installation } = nodePackageManager(owner, packageManager);
  // What `npm init` leaves behind can only fail.
  const tested = scripts?.test && !scripts.test.includes('no test specified');
  const version = /^v?([\w./*-]+)\s*$/m.exec(owner.read('.nvmrc') || owner.read('.node-version'))?.[1];
  return {
    evidence: 'package.json',
    language: 'node',
    ...installation,
    installsAtTop: isInWorkspace,
    gate: tested ? test : undefined,
    node: version,
  };
}

function nodePackageManager({ has }: Files, declared: string): Pick<Proposal, 'tool' | 'setup'> & { test: string } {
  const viaNpm = (name: string): string => `npm install --global ${name}`;
  // GitHub's runners have a global `yarn`, which corepack replaces only when forced.
  const corepack = `${viaNpm('--force corepack')} && corepack enable`;
  if (has('pnpm-lock.yaml')) {
    return { tool: declared ? corepack : viaNpm('pnpm'), setup: 'pnpm install --frozen-lockfile', test: 'pnpm test' };
  }
  if (has('yarn.lock')) {
    const classic = !/^yarn@(?!1\.)/.test(declared) && !has('.yarnrc.yml');
    const setup = `yarn install ${classic ? '--frozen-lockfile' : '--immutable'}`;
    return { tool: classic ? undefined : corepack, setup, test: 'yarn test' };
  }
  if (has('bun.lock') || has('bun.lockb')) {
    return { tool: viaNpm('bun'), setup: 'bun install --frozen-lockfile', test: 'bun run test' };
  }
  const locked = has('package-lock.json') || has('npm-shrinkwrap.json');
  return { setup: locked ? 'npm ci' : 'npm install', test: 'npm test' };
}

function parseManifest(text: string, mustParse: boolean): Manifest {
  try {
    return (JSON.parse(text) as Manifest | null) ?? {};
  } catch (error) {
    if (!mustParse) return {};
    throw new Refusal(`package.json is not valid JSON: ${(error as Error).message}. Fix it, then try again.`);
  }
}

/** A project that needs no packages may have no manifest. */
function pythonTest({ list }: Files): string | undefined {
  const paths = ['tests', 'test', '.'].flatMap((folder) => list(folder).map((name) => join(folder, name)));
  return paths.find((path) => /(^|\/)test_[^/]+\.py$|_test\.py$/.test(path));
}

function pip({ has, read }: Files, evidence: string | undefined): Proposal | undefined {
  if (!evidence) return undefined;

  const isPackage = has('setup.py') || /^\[(project|build-system)\]/m.test(read('pyproject.toml'));
  const lists = ['requirements.txt', 'requirements-dev.txt'].filter(has).map((name) => `-r ${name}`);
  const wanted = [...(isPackage ? ['-e .'] : []), ...lists, 'pytest'].join(' ');
  return {
    evidence,
    language: 'python',
    setup: `python3 -m venv .venv && .venv/bin/pip install ${wanted}`,
    gate: 'source .venv/bin/activate && python -m pytest',
  };
}

function make({ read }: Files): Proposal | undefined {
  const target = ['test', 'check'].find((name) => new RegExp(`^${name}\\s*:(?!=)`, 'm').test(read('Makefile')));
  return target === undefined ? undefined : { evidence: 'Makefile', language: 'make', gate: `make ${target}` };
}
