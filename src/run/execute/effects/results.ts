import { mkdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { limitFunction } from 'p-limit';
import { writeText } from '../../../catalog/files.js';
import type { Address, BranchReport, CollectBranches } from '../../../engine/effects.js';
import { bound } from '../../../prompt/bound.js';
import { diffMaterial } from '../../briefing/materials.js';
import type { Run } from '../../run.js';
import { type Driver, report } from '../driver.js';

const DIFF_CHARS = 100_000;

/** Writes `{{STEP.results}}`: a file for each branch that ran, with its outcome, its outputs and its change. */
export async function collectBranches({ run }: Driver, effect: CollectBranches & Address): Promise<void> {
  mkdirSync(join(run.directory, effect.results), { recursive: true });
  const ended = effect.branches.filter(({ result }) => result);
  const write = limitFunction(
    async (branch: BranchReport) =>
      writeText(join(run.directory, effect.results, `${branch.name}.md`), await describe(run, effect.base, branch)),
    { concurrency: availableParallelism() },
  );
  await Promise.all(ended.map((branch) => write(branch)));
  report(run, effect, { type: 'branches-collected' });
}

async function describe(run: Run, base: string, { name, thread, head, status, result }: BranchReport): Promise<string> {
  const { failure, outputs = {} } = result ?? {};
  const diff = (await diffMaterial(run, base, head, `branch-${thread}`)).text;
  const sections = [
    `# ${name}`,
    `Outcome: ${status}${failure ? ` (${failure.step}: ${failure.reason})` : ''}`,
    `Commit: ${head}`,
    ...Object.entries(outputs).flatMap(([output, produced]) =>
      produced ? `## ${output}\n\n${produced.value ?? produced.text ?? produced.path}` : [],
    ),
    `## Change\n\n${bound(diff, DIFF_CHARS) || 'None.'}`,
  ];
  return run.storage.redactor.redact(`${sections.join('\n\n').trimEnd()}\n`);
}
