import { basename } from 'node:path';
import { parseOptions } from '../../options/parse.js';
import type { Settings } from '../../options/settings.js';
import { readJob, readWorkflow, workflowPaths } from '../init/ci/files.js';
import { Notes } from '../init/ci/notes.js';
import type { Variables } from '../init/project.js';

/** What a workflow gives the action, as far as it is plain text. */
export interface WorkflowSettings {
  readonly path: string;
  readonly settings: Pick<Partial<Settings>, 'setup' | 'gate' | 'sandbox' | 'gateContainers'>;
  readonly env: Variables;
  readonly services: readonly string[];
}

/** The repository's Gantry workflow, with `gantry.yml` before others. `unreadable` names those of ours that are broken. */
export function findWorkflow(root: string): { found?: WorkflowSettings; unreadable: string[] } {
  const isOurs = (path: string): boolean => basename(path).startsWith('gantry');
  const [ours, others] = [new Notes(), new Notes()];
  const paths = workflowPaths(root).sort((a, b) => Number(isOurs(b)) - Number(isOurs(a)) || a.length - b.length);
  const [found] = paths.flatMap((path) => (isOurs(path) ? ours : others).collect(path, () => settingsIn(root, path)));
  return { found, unreadable: ours.lines };
}

function settingsIn(root: string, path: string): WorkflowSettings[] {
  const workflow = readWorkflow(root, path);
  return Object.values(workflow.jobs)
    .map(readJob)
    .flatMap((job) => {
      const step = job.steps.find(
        ({ id, uses }) => uses !== undefined && (id === 'gantry' || /gantry[^/]*@/i.test(uses)),
      );
      if (!step || 'selftest' in step.with) return [];

      const { setup, gate, sandbox, gateContainers } = parseOptions(plain(step.with), (name) => `${path}: \`${name}\``);
      const given = Object.entries({ setup, gate, sandbox, gateContainers }).filter(([, value]) => value !== undefined);
      const env = plain({
        ...workflow.env,
        ...job.env,
        ...job.steps.find(({ run }) => run?.includes('gantry gate'))?.env,
      });
      return [{ path, settings: Object.fromEntries(given), env, services: Object.keys(job.services) }];
    });
}

function plain(values: Variables): Variables {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value.trim() && !value.includes('${{')));
}
