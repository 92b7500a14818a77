import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { writeText } from '../../catalog/files.js';
import type { Settings } from '../../options/settings.js';
import { GOAL_CHECK, PROJECT_GATE } from './layout.js';

/** Makes the `gate` and `goal-check` options the run's scripts, and gives the paths of those it wrote. */
export function writeGivenScripts(directory: string, { gate, goalCheck }: Settings): string[] {
  return Object.entries({ [PROJECT_GATE]: gate, [GOAL_CHECK]: goalCheck }).flatMap(([path, command]) => {
    if (command === undefined) return [];
    // Without these options a gate of several lines, or one piped into `tee`, would be green whenever its end was.
    writeText(join(directory, path), `#!/usr/bin/env bash\nset -eo pipefail\n${command.replaceAll('\r\n', '\n')}\n`);
    chmodSync(join(directory, path), 0o755);
    return path;
  });
}
