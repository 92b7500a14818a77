import type { ProofName, ProofPlan } from '../ledger/proof.js';
import { gateColour } from '../ledger/queries.js';
import type { RunView, StepView } from '../ledger/run-view.js';

type Colour = 'green' | 'red' | null;

const FILES_NAMED = 5;

/** The latest proof, if the run has come that far. */
function proofOf({
  merges,
  steps,
}: RunView): { plan: ProofPlan; steps: Partial<Record<ProofName, StepView>> } | undefined {
  const { proof: plan, commit } = merges.at(-1) ?? {};
  if (!plan) return undefined;
  const ended = steps.flatMap((step) =>
    step.proof && step.result && step.commit === commit ? [[step.proof, step] as const] : [],
  );
  return { plan, steps: Object.fromEntries(ended) };
}

export function proofColours(view: RunView): Record<ProofName, Colour> {
  const { clean, old_checks, old_code } = proofOf(view)?.steps ?? {};
  return {
    clean: clean ? gateColour(clean) : null,
    old_checks: old_checks?.result?.found ?? null,
    old_code: old_code?.result?.found ?? null,
  };
}

/** The results in plain sentences, in Gantry's own words alone. */
export function proofSentences(view: RunView): string[] {
  const { plan, steps = {} } = proofOf(view) ?? {};
  const untested = steps.clean && plan?.changesCode && !plan.changesTests;
  return [...Object.values(steps).map(proofSentence), ...(untested ? ['Code changed, and no test did.'] : [])];
}

const SENTENCES: Record<ProofName, Record<'green' | 'red' | 'none', string>> = {
  clean: {
    green: 'The gate passes on a fresh clone of the final commit.',
    red: 'The gate fails on a fresh clone of the final commit.',
    none: 'The gate did not run on a fresh clone.',
  },
  old_checks: {
    green: 'Existing tests were changed, and the new code passes their old versions too.',
    red: 'Existing tests were changed, and the new code fails their old versions.',
    none: 'Existing tests were changed. Their old versions could not be tried, because setup fails with them.',
  },
  old_code: {
    green: 'The new tests pass on the old code too, so no test shows this change.',
    red: 'The new tests fail on the old code, so they show the change.',
    none: 'The new tests could not be tried on the old code, because setup fails there.',
  },
};

export function proofSentence(step: StepView): string {
  const { proof = 'clean', kind, result } = step;
  return SENTENCES[proof][kind === 'comparison' ? (result?.found ?? 'none') : gateColour(step)];
}

/** What a reviewer should look at. A plan may rightly change behaviour, so neither of these fails a run. */
export function proofWarnings(view: RunView): { subject: string; detail: string; output?: string }[] {
  const { plan, steps: { old_checks, old_code } = {} } = proofOf(view) ?? {};
  const { changedChecks = [] } = plan ?? {};
  const oldChecks = {
    subject: changedChecks.slice(0, FILES_NAMED).join(', ') + (changedChecks.length > FILES_NAMED ? ' and more' : ''),
    detail: 'the new code fails these as they were before. Check that the plan asks for that.',
    output: old_checks?.result?.excerpt,
  };
  const oldCode = { subject: 'The new tests', detail: 'they pass on the old code too, so no test shows this change' };
  return [
    ...(old_checks?.result?.found === 'red' ? [oldChecks] : []),
    ...(old_code?.result?.found === 'green' ? [oldCode] : []),
  ];
}
