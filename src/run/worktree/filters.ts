import type { Entry } from '../../git/configuration.js';
import type { SessionRepository } from '../../git/session-repository.js';
import { filtersNamedIn } from '../../git/trees.js';
import type { Children } from '../execute/children.js';
import type { Run } from '../run.js';

/** The git filters that `setup` installed, such as git-crypt's. */
export interface Filters {
  readonly entries: readonly Entry[];
  readonly attributes?: string;
}

/** Git LFS must store a file where Gantry's push finds it, so Gantry runs that one itself. */
const LFS: readonly Entry[] = [
  ['filter.lfs.process', 'git-lfs filter-process'],
  ['filter.lfs.required', 'true'],
];

/**
 * The filters that apply to Gantry's commits. Once a session has changed the project, `setup` may run what that
 * session wrote, so from then on only the filters that the base's own `.gitattributes` name do.
 */
export async function trustedFilters({ view, storage }: Run, session: SessionRepository): Promise<Filters | undefined> {
  const { entries, attributes } = await session.addedFilters();
  if (entries.length === 0) return undefined;
  if (!view.steps.some(({ result }) => result?.commit)) return { entries, attributes };

  const names = await filtersNamedIn(storage.repository, view.started.base);
  return { entries: entries.filter(([key]) => names.some((name) => key.startsWith(`filter.${name}.`))) };
}

/** A filter is the project's code, so it runs as a gate would: without Gantry's secrets, and in the sandbox. */
export function filterSettings({ entries, attributes }: Filters, children: Children, worktree: string): Entry[] {
  const isLfs = ([key]: Entry): boolean => key.startsWith('filter.lfs.');
  const confined = entries
    .filter((entry) => !isLfs(entry))
    .map(([key, value]): Entry => {
      if (!/\.(clean|smudge|process)$/.test(key) || value === '') return [key, value];
      const command = children.commandLine(value.replaceAll('%f', '"$1"'), worktree);
      return [key, key.endsWith('.process') ? command : `${command.replaceAll('%', '%%')} filter %f`];
    });
  return [
    ...confined,
    ...(entries.some(isLfs) ? LFS : []),
    ...(attributes ? [['core.attributesFile', attributes] as const] : []),
  ];
}
