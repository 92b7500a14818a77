import { writeDiff } from '../../git/diff.js';
import type { Workspace } from '../../git/workspace.js';
import type { Weakening } from '../../ledger/thread-events.js';
import { readEnds } from '../files/read-ends.js';
import { ABOUT_CHECKS, CONFIGURATION, MANIFEST, TEST_FILE } from './file-kinds.js';

/** Languages that keep tests beside the code. */
const MAY_HOLD_TESTS = /\.(rs|zig)$/;

const IGNORE_FILE = /(^|\/)\.gitignore$/;
/** An ignored file stays on the disk, so a gate can pass on code that the commit lacks. */
const IGNORES_CODE = /^\+[^#!]*(\.([cm]?[jt]sx?|py|go|rs|rb|java|kt|cs|php|c|h|cpp|sh)|\b(src|tests?)\/?)\s*$/;

const TEST =
  /\b(it|test|describe|scenario)(\.\w+)*\s*[("']|\bdef test|\bfunc Test|#\[(\w+::)?test\b|@Test\b|\[(Fact|Theory|Test)\]/;
const ASSERTION = /\b(assert\w*|expect|should|require\.\w+|t\.(Error|Fatal)\w*)\b/;
const SKIP =
  /\.(skip|only|todo|failing)\b|\b[xf](it|describe)\b|\bxtest\b|mark\.(skip|xfail)|\bskip(If|Test|Unless)?\s*[(:]|t\.Skip|#\[ignore|@(Disabled|Ignore)\b/;

const DIFF_BYTES = 8 * 1024 * 1024;

/** The changes between two commits that may make a gate such as `npm test` easier to pass. A list for a reviewer, not a verdict. */
export async function findWeakenings(
  workspace: Workspace,
  from: string,
  to: string,
  changed: readonly string[],
): Promise<Weakening[]> {
  const suspects = changed.filter(isSuspect);
  if (suspects.length === 0) return [];

  const file = `${workspace.index}.diff`;
  await writeDiff(workspace.repository, from, to, file, { paths: suspects.slice(0, 2000) });
  return weakeningsIn(file);
}

/** The same for a diff that has been written already. */
export function weakeningsIn(diffFile: string): Weakening[] {
  return readEnds(diffFile, DIFF_BYTES)
    .split(/^diff --git /m)
    .slice(1)
    .flatMap(judge);
}

function isSuspect(path: string): boolean {
  return [TEST_FILE, MAY_HOLD_TESTS, MANIFEST, CONFIGURATION, IGNORE_FILE].some((kind) => kind.test(path));
}

function judge(section: string): Weakening[] {
  const lines = section.split('\n');
  const renamed = /^rename from (.*)\nrename to (.*)$/m.exec(section);
  const path = renamed?.[1] ?? /^"?a\/(.*?)"? "?b\/\1"?$/.exec(lines[0]!)?.[1] ?? '';
  if (!isSuspect(path)) return [];

  const added = lines.filter((line) => line.startsWith('+') && !line.startsWith('+++'));
  const removed = lines.filter((line) => line.startsWith('-') && !line.startsWith('---'));
  const isNew = /^new file mode/m.test(section);
  const gained = (kind: RegExp): number => count(added, kind) - count(removed, kind);

  if (IGNORE_FILE.test(path)) return gained(IGNORES_CODE) > 0 ? [{ path, what: 'source files ignored' }] : [];
  if (CONFIGURATION.test(path)) return [{ path, what: `test or CI configuration ${isNew ? 'added' : 'edited'}` }];
  if (MANIFEST.test(path))
    return removed.some((line) => ABOUT_CHECKS.test(line) && !isRepeated(line, added))
      ? [{ path, what: 'test script edited' }]
      : [];
  if (TEST_FILE.test(path) && /^deleted file mode/m.test(section)) return [{ path, what: 'test file deleted' }];
  if (renamed && TEST_FILE.test(path) && !TEST_FILE.test(renamed[2]!))
    return [{ path, what: `test file renamed to ${renamed[2]}` }];
  if (gained(SKIP) > 0 && (TEST_FILE.test(path) || gained(/#\[ignore/) > 0)) return [{ path, what: 'tests skipped' }];
  if (gained(TEST) < 0) return [{ path, what: 'tests removed' }];
  return TEST_FILE.test(path) && gained(ASSERTION) < 0 ? [{ path, what: 'assertions removed' }] : [];
}

/** A line that is commented out no longer counts. */
function count(lines: readonly string[], kind: RegExp): number {
  return lines.filter((line) => kind.test(line) && !/^.\s*(\/\/|#(?!\[))/.test(line)).length;
}

/** A line that only gained a comma, because another was put after it, is no edit. */
function isRepeated(line: string, added: readonly string[]): boolean {
  const bare = (text: string): string => text.slice(1).trim().replace(/,$/, '');
  return added.some((each) => bare(each) === bare(line));
}
