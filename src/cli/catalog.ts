import { isAbsolute, join } from 'node:path';
import { Catalog, type CatalogRoots } from '../catalog/catalog.js';
import type { Environment } from '../process/child.js';
import type { Context } from './context.js';

/** Every tier that the command line reads, which unlike the Action's includes the global one. */
export function openCatalog(context: Context, roots: Pick<CatalogRoots, 'repositoryRoot' | 'plan'>): Catalog {
  return new Catalog({ ...roots, packageRoot: context.packageRoot, globalDirectory: globalDirectory(context.env) });
}

export function globalDirectory({ XDG_CONFIG_HOME, HOME }: Environment): string | undefined {
  if (XDG_CONFIG_HOME && isAbsolute(XDG_CONFIG_HOME)) return join(XDG_CONFIG_HOME, 'gantry');
  return HOME ? join(HOME, '.config', 'gantry') : undefined;
}
