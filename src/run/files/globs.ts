import { join, posix } from 'node:path';
import picomatch from 'picomatch';
import { statsOf } from '../../git/file-stats.js';
import type { Workspace } from '../../git/workspace.js';

/**
 * Reads globs as `.gitignore` does: one with no slash matches at any depth, a folder covers all that it holds, `!`
 * makes an exception, and the last that fits wins. A plain path starts at the root. Undefined when none fits.
 */
export function globMatcher(globs: readonly string[]): (path: string) => boolean | undefined {
  const rules = globs.flatMap((written) => {
    const isException = written.startsWith('!');
    const text = isException ? written.slice(1) : written;
    const glob = posix.normalize(text).replace(/^\/|\/$/g, '');
    if (glob === '.' || glob === '') return [];

    const isAnywhere = picomatch.scan(glob).isGlob && !text.replace(/\/$/, '').includes('/');
    const full = isAnywhere ? `**/${glob}` : glob;
    const matches = picomatch([...(text.endsWith('/') ? [] : [full]), `${full}/**/*`], { dot: true });
    return [{ isException, fits: (path: string) => matches(path) || path === glob || path.startsWith(`${glob}/`) }];
  });
  return (path) => {
    const rule = rules.findLast(({ fits }) => fits(path));
    return rule && !rule.isException;
  };
}

/** A misspelt glob protects nothing, and nobody would know. */
export async function unmatchedGlobWarnings(globs: readonly string[], workspace: Workspace): Promise<string[]> {
  if (globs.length === 0) return [];
  const paths = [...(await workspace.tracked()), ...(await workspace.others('all'))];
  return globs
    .filter(
      (glob) => !glob.startsWith('!') && !paths.some(globMatcher([glob])) && !statsOf(join(workspace.directory, glob)),
    )
    .map((glob) => `The protect glob "${glob}" matches no file. Check its spelling, unless it is to forbid new ones.`);
}
