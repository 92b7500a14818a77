import { existsSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { writeText } from '../../catalog/files.js';

/** What keeps the user's own tools away from the runs in their checkout. */
const MARKERS = {
  '.gitignore': '*\n',
  // Prettier reads only the root's ignore files. With these settings it finds no file here to format.
  '.prettierrc': '{ "parser": "markdown", "requirePragma": true }\n',
};

export function makeRunsFolder(folder: string): void {
  for (const [name, text] of Object.entries(MARKERS)) {
    if (!existsSync(join(folder, name))) writeText(join(folder, name), text);
  }
}

/** With its parents, as far as they are empty. */
export function removeRunsFolderIfEmpty(runs: string): void {
  if (readdirSync(runs).some((name) => !(name in MARKERS))) return;
  for (const name of Object.keys(MARKERS)) rmSync(join(runs, name), { force: true });
  for (let folder = runs; readdirSync(folder).length === 0; folder = dirname(folder)) rmdirSync(folder);
}
