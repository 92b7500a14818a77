import { rmSync } from 'node:fs';
import { join } from 'node:path';
import picomatch from 'picomatch';
import { changedLines, writeDiff } from '../../git/diff.js';
import { withExternalCommits } from '../../git/merge.js';
import { hasPath, readBlob } from '../../git/trees.js';
import type { Change, ChangedFile } from '../../prompt/material.js';
import { readEnds } from '../files/read-ends.js';
import { TEST_FILE } from '../integrity/file-kinds.js';
import type { Run } from '../run.js';
import { UNSHARED } from '../store/layout.js';

const LOCK_FILE =
  /(^|\/)([^/]+[.-]lock(\.(json|ya?ml|hcl))?|[^/]+\.(lockb|lockfile)|npm-shrinkwrap\.json|go\.(work\.)?sum|Package\.resolved)$/;
const GENERATED =
  /(^|\/)(dist|vendor|node_modules|generated|__generated__)\/|\.(min\.(js|css)|(js|css)\.map|pb\.(go|cc|h)|g\.dart)$|_pb2(_grpc)?\.pyi?$|[._](generated|gen)\.\w+$/;
const MARKED_GENERATED = /^([^#\s]\S*)\s(?:.*\s)?linguist-generated(?:=true)?(?:\s|$)/gm;

/** More than any prompt shows. */
const MOST_PATCHES = 300;
const PATCH_BYTES = 1024 * 1024;

/** What the run changed between two boundaries, without people's commits: source first, then tests. */
export async function changeBetween(run: Run, start: string, to: string, name: string): Promise<Change> {
  if (start === to) return { files: [], patches: [] };
  const { repository } = run.storage;
  const from = await withExternalCommits(repository, start, run.view.integrations, to);
  const path = join(run.directory, UNSHARED, `${name}.diff`);
  const [changed, isMarked] = await Promise.all([
    changedLines(repository, from, to),
    markedGenerated(run),
    writeDiff(repository, from, to, path),
  ]);

  const kindOf = (file: string): ChangedFile['kind'] =>
    LOCK_FILE.test(file) || GENERATED.test(file) || isMarked(file)
      ? 'generated'
      : TEST_FILE.test(file)
        ? 'test'
        : 'source';
  const [source = [], tests = [], generated = []] = (['source', 'test', 'generated'] as const).map((kind) =>
    changed.filter((file) => kindOf(file.path) === kind).map((file): ChangedFile => ({ ...file, kind })),
  );

  const patchesOf = async (files: readonly ChangedFile[]): Promise<string[]> => {
    if (files.length === 0) return [];
    const part = `${path}.${files[0]!.kind}`;
    await writeDiff(repository, from, to, part, {
      paths: files.slice(0, MOST_PATCHES).flatMap((file) => [file.from ?? [], file.path].flat()),
    });
    const text = readEnds(part, PATCH_BYTES);
    rmSync(part);
    return text.split(/^(?=diff --git )/m);
  };
  const patches = await Promise.all([source, tests].map(patchesOf));
  return { path, files: [...source, ...tests, ...generated], patches: patches.flat() };
}

/** By the attributes at the run's base, so that no session can hide its own work from a reviewer. */
async function markedGenerated({ storage: { repository }, view }: Run): Promise<(path: string) => boolean> {
  const { base } = view.started;
  const attributes = (await hasPath(repository, base, '.gitattributes'))
    ? await readBlob(repository, base, '.gitattributes')
    : '';
  const globs = [...attributes.matchAll(MARKED_GENERATED)].map(([, glob]) =>
    glob!.includes('/') ? glob!.replace(/^\//, '') : `**/${glob}`,
  );
  return picomatch(globs, { dot: true });
}
