import { readFileSync } from 'node:fs';
import { basename, join, posix } from 'node:path';
import type { Bundle } from '../../catalog/bundle.js';
import { filesUnder } from '../../catalog/files.js';
import { FROZEN } from './layout.js';

const KINDS = { patterns: '.toml', prompts: '.md' } as const;

/** A bundle as the files of an orchestration directory. */
export function bundleFiles(bundle: Bundle): Record<string, string> {
  const files = Object.entries(KINDS).flatMap(([kind, extension]) =>
    Object.entries(bundle[kind as keyof Bundle]).map(
      ([name, text]) => [posix.join(FROZEN, kind, name + extension), text] as const,
    ),
  );
  return Object.fromEntries(files);
}

export function readBundle(directory: string): Bundle {
  const read = (kind: keyof Bundle): Record<string, string> => {
    const folder = join(directory, FROZEN, kind);
    const texts = filesUnder(folder).map(
      (file) => [file.slice(0, -KINDS[kind].length), readFileSync(join(folder, file), 'utf8')] as const,
    );
    return Object.fromEntries(texts);
  };
  return { patterns: read('patterns'), prompts: read('prompts') };
}

/** Where the plan's text is frozen. */
export function frozenPlan(name: string): string {
  return posix.join(FROZEN, 'plan', name);
}

export function findFrozenPlan(directory: string): string | undefined {
  const [name] = filesUnder(join(directory, FROZEN, 'plan'));
  return name && join(directory, frozenPlan(name));
}

/** Where the images that came with the plan are frozen. */
export const ATTACHMENTS = posix.join(FROZEN, 'attachments');

export function findAttachments(directory: string): string[] {
  return filesUnder(join(directory, ATTACHMENTS)).map((name) => join(directory, ATTACHMENTS, name));
}

export function readAttachments(directory: string): Record<string, Uint8Array> {
  return Object.fromEntries(findAttachments(directory).map((path) => [basename(path), readFileSync(path)]));
}
