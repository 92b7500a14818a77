import { readdirSync, statSync } from 'node:fs';
import { naturalOrder } from '../../pattern/task-file.js';

interface Listing {
  readonly signature: string;
  readonly names: readonly string[];
}

/** File times are coarse, so a directory that changed this recently could change again and look the same. */
const SETTLED_MS = 2000;

const listings = new Map<string, Listing>();

/** The files of a directory that count as tasks, in the order in which they run. A long list is sorted once. */
export function taskFilesIn(directory: string): readonly string[] {
  const { ino, ctimeMs } = statSync(directory);
  const signature = `${ino}:${ctimeMs}`;
  const known = listings.get(directory);
  if (known?.signature === signature) return known.names;

  const entries = readdirSync(directory, { withFileTypes: true });
  const found = new Set(
    entries
      .filter((entry) => !entry.name.startsWith('.') && (entry.isFile() || entry.isSymbolicLink()))
      .map(({ name }) => name),
  );
  const isSame = known?.names.length === found.size && known.names.every((name) => found.has(name));
  const names = isSame ? known.names : [...found].sort(naturalOrder);
  listings.set(directory, { signature: Date.now() - ctimeMs > SETTLED_MS ? signature : '', names });
  return names;
}
