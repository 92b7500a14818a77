import { bound } from './bound.js';
import type { Change, ChangedFile } from './material.js';
import { bullets, fenced, joinBlocks } from './template.js';

/** A session reads the files anyway, so beyond this a diff is only paid for twice. */
const PATCH_CHARS = 32_000;
const LIST_CHARS = 24_000;

/** Every changed file by name, and then as many whole patches as there is room for. */
export function showChange({ path, files, patches }: Change): string {
  if (files.length === 0) return 'Nothing in the project changed.';

  let room = PATCH_CHARS;
  const shown = patches.flatMap((patch, index) => {
    // The first is shown even if it has to be cut, or one large source file would give way to its own tests.
    const text = index === 0 ? bound(patch, PATCH_CHARS / 2) : patch;
    if (text.length > room) return [];
    room -= text.length;
    return text;
  });

  const isWhole = shown.length === files.length && shown[0] === patches[0];
  return joinBlocks([
    'The files that changed:',
    bound(bullets(files.map(describeFile)), LIST_CHARS, path),
    shown.length > 0 ? fenced(shown.join('')) : '',
    isWhole ? '' : `Not all of the change is shown. Read the rest in the worktree, or in the whole diff: \`${path}\``,
  ]);
}

function describeFile({ path, from, kind, lines }: ChangedFile): string {
  const facts = [
    from === undefined ? '' : `was \`${from}\``,
    lines ? `+${lines.added} -${lines.removed}` : 'binary',
    kind === 'generated' ? 'a lock file or generated, so not shown' : '',
  ];
  return `\`${path}\` (${facts.filter(Boolean).join(', ')})`;
}
