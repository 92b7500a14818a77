import { type Dirent, existsSync, readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { readTextLeniently } from '../../catalog/files.js';
import { type Files, hasOwnDependencies, lastResort, type Proposal, proposalsFor } from './proposals.js';

export interface Found extends Proposal {
  /** From the repository's root. */
  readonly directory: string;
}

/** How many folders down a project is looked for. */
const DEEPEST = 2;
const NO_PROJECT =
  /^(\..*|node_modules|vendor|third.party|target|dist|build|venv|docs?|examples?|samples?|demos?|templates?|(__)?(tests?|fixtures?|testdata)(__)?)$/;

/** Each project that has a way to run its tests, or else the first that is there at all. */
export function survey(root: string): Found[] {
  const found = projectsIn(root, '.', []);
  const tested = found.filter(({ gate }) => gate);
  return tested.length > 0 ? tested : found.slice(0, 1);
}

function projectsIn(root: string, directory: string, above: readonly Found[]): Found[] {
  const files = filesOf(join(root, directory));
  // One that shares its parent's dependencies is a member of that workspace, and the parent's tests include it.
  const isMember = ({ language }: Proposal): boolean =>
    above.some((parent) => parent.language === language && parent.gate) && !hasOwnDependencies(files);
  const isTop = directory === '.';
  const here = proposalsFor(files, isTop ? files : filesOf(root))
    .filter((proposal) => !isMember(proposal))
    .map((proposal) => ({ ...proposal, directory, evidence: posix.join(directory, proposal.evidence) }));
  const last = isTop && !here.some(({ gate }) => gate) ? lastResort(files) : undefined;
  // A Makefile at the top speaks for the whole repository.
  if (last?.language === 'make') return [{ ...last, directory }];

  const folders = directory.split('/').length < DEEPEST || isTop ? files.folders() : [];
  const below = folders
    .filter((name) => !NO_PROJECT.test(name))
    .flatMap((name) => projectsIn(root, posix.join(directory, name), [...above, ...here]));
  return [...here, ...(last ? [{ ...last, directory }] : []), ...below];
}

function filesOf(directory: string): Files {
  const entries = (folder: string): Dirent[] =>
    existsSync(`${directory}/${folder}/.`) ? readdirSync(join(directory, folder), { withFileTypes: true }) : [];
  return {
    has: (name) => existsSync(join(directory, name)),
    list: (folder) => entries(folder).map(({ name }) => name),
    folders: () =>
      entries('.').flatMap((entry) =>
        entry.isDirectory() && !existsSync(join(directory, entry.name, '.git')) ? entry.name : [],
      ),
    read: (name) => readTextLeniently(join(directory, name)) ?? '',
  };
}
