import { join, relative, resolve } from 'node:path';
import { Catalog } from '../../catalog/catalog.js';
import { INDEX, writeIndex } from '../../catalog/upstream/write-index.js';
import { printable } from '../../report/terminal/style.js';
import type { Context } from '../context.js';
import { Screen } from '../screen.js';
import { homeOf } from './selection.js';

export function indexFolder(context: Context, given: string | undefined): void {
  const folder = given ?? relative(context.cwd, join(homeOf(context).root, '.gantry'));
  const shipped = new Catalog({ packageRoot: context.packageRoot }).sources();
  const names = writeIndex(resolve(context.cwd, folder), folder, shipped);
  new Screen(context, 'stdout').print(
    [
      `Wrote ${join(folder, INDEX)}, which offers: ${names.join(', ')}.`,
      `Publish the folder, and others can run: gantry pattern add <address of ${INDEX}> ${names[0]}`,
    ].map(printable),
  );
}
