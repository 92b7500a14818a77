import { createHash } from 'node:crypto';
import { appendFileSync, lstatSync, mkdirSync, readdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';

/**
 * Readies a folder to be mounted over `real`, with each of `entries` mounted back into it. A child then sees all that
 * `real` holds, and what it adds stays in `store`.
 */
export function privateFolder(store: string, real: string): { source: string; entries: string[] } {
  const source = privateSource(store, real);
  mkdirSync(source, { recursive: true });

  const entries = readdirSync(real, { withFileTypes: true }).flatMap((entry) => {
    const [original, stub] = [join(real, entry.name), join(source, entry.name)];
    const found = lstatSync(stub, { throwIfNoEntry: false });
    // A link cannot be mounted, so it is copied.
    if (entry.isSymbolicLink()) {
      if (!found) symlinkSync(readlinkSync(original), stub);
      return [];
    }
    if (found && (found.isSymbolicLink() || found.isDirectory() !== entry.isDirectory()))
      rmSync(stub, { recursive: true });
    if (entry.isDirectory()) mkdirSync(stub, { recursive: true });
    else appendFileSync(stub, '');
    return [original];
  });
  return { source, entries };
}

/** Where what children add to `real` is kept. */
export function privateSource(store: string, real: string): string {
  return join(store, createHash('sha256').update(real).digest('hex').slice(0, 16));
}
