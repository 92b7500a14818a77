import { GitError } from './command.js';
import type { Workspace } from './workspace.js';

/** Changes the files and not the boundary or, for a `dryRun`, nothing. False if any part does not fit. */
export async function applyPatch(workspace: Workspace, file: string, { dryRun = false } = {}): Promise<boolean> {
  try {
    await workspace.git(['apply', '--whitespace=nowarn', ...(dryRun ? ['--check'] : []), file]);
    return true;
  } catch (error) {
    if (error instanceof GitError) return false;
    throw error;
  }
}
