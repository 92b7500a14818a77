import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { endProcessTree, MARKER } from './process-tree.js';
import { birthOf } from './table.js';

let ownBirth: string | undefined;

/** Notes a live child in a file named after its marker, and returns the function that takes the note away. */
export function noteChild(registry: string, marker: string, pid: number): () => void {
  const file = join(registry, marker);
  ownBirth ??= birthOf(process.pid);
  mkdirSync(registry, { recursive: true });
  writeFileSync(file, [process.pid, ownBirth, pid, birthOf(pid)].join('\n'));
  return () => rmSync(file, { force: true });
}

/** Ends the children of Gantry processes that died without ending them. Those of a live one are left alone. */
export async function endSurvivors(registry: string): Promise<void> {
  const markers = existsSync(registry) ? readdirSync(registry).filter((name) => MARKER.test(name)) : [];
  await Promise.all(markers.map((marker) => endIfOrphaned(join(registry, marker), marker)));
}

async function endIfOrphaned(file: string, marker: string): Promise<void> {
  const [owner, ownerBirth, child, childBirth] = readNote(file).split('\n');
  if (isStill(Number(owner), ownerBirth)) return;

  await endProcessTree({ marker, group: isStill(Number(child), childBirth) ? Number(child) : undefined });
  rmSync(file, { force: true });
}

function isStill(pid: number, birth: string | undefined): boolean {
  return pid > 0 && birth !== undefined && birthOf(pid) === birth;
}

/** A live owner may take its note away at any moment. */
function readNote(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}
