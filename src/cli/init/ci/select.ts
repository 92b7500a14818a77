import type { Preparation } from '../project.js';
import { isAmong } from '../script.js';
import { isStable } from './matrix.js';
import type { Notes } from './notes.js';
import type { Role } from './roles.js';
import { nameOf, type Taken } from './take.js';

export const SOUNDS_LIKE_CHECK = /test|spec|lint|check|verify|\bci\b/i;
/** Slow, or red for reasons that lie outside the change. */
const NOT_A_GATE =
  /bench|fuzz|mutat|codeql|audit|outdated|security|vuln|scan|commit.?lint|lint.?commit|changelog|title/i;
const VARIANT = /cov|msrv|minim|oldest|lowest|compat/i;

/** The jobs that make up the gate. The first is the main one, whose toolchain and variables the others share. */
export function select(all: readonly Taken[], notes: Notes): Taken[] {
  const ranked = all.map(withOwnScriptAsTest).sort((a, b) => rank(a) - rank(b));
  const chosen: Taken[] = [];
  for (const taken of ranked) {
    const reason = reasonAgainst(taken, chosen);
    if (reason === undefined) chosen.push(taken);
    // A step that could not be taken says more than that nothing was left.
    else if (has(taken, 'test') || has(taken, 'lint') || !notes.adopt(taken.notes, taken.job.label)) {
      notes.add(taken.job.label, reason);
    }
  }
  return chosen;
}

export function has({ gate }: Taken, role: Role): boolean {
  return gate.some((command) => command.role === role);
}

export function isNeededBy({ job }: Taken, other: Taken): boolean {
  return other.job.path === job.path && other.job.needs.includes(job.id);
}

/** The versions that a toolchain's step asks for. Rust's is often the action's own ref. */
export function versionOf({ step }: Preparation): string {
  const asked = Object.entries(step.with ?? {}).filter(([input]) => /-version$|^toolchain$/.test(input));
  const ref = /rust-toolchain@(.*)/.exec(String(step.uses))?.[1];
  return asked.map(([, value]) => String(value)).join(' ') || (ref ?? '');
}

/** The step that sets up the same tool in one of these jobs. */
export function sameTool({ step }: Preparation, steps: readonly Preparation[]): Preparation | undefined {
  const isTool = /setup|toolchain/.test(nameOf(step.uses));
  return isTool ? steps.find((other) => nameOf(other.step.uses) === nameOf(step.uses)) : undefined;
}

/** A job named `test` that runs only `./run.sh` tests with that. */
function withOwnScriptAsTest(taken: Taken): Taken {
  const last = taken.gate.at(-1);
  const isTest = /test|spec|\bci\b/i.test(`${taken.job.title} ${taken.job.path}`) && taken.checkout !== undefined;
  // Where a step was left out, that may have been the test.
  if (
    !last ||
    !isTest ||
    taken.notes.lines.length > 0 ||
    has(taken, 'test') ||
    has(taken, 'lint') ||
    /build|compile/.test(last.text)
  )
    return taken;
  return { ...taken, gate: [...taken.gate.slice(0, -1), { ...last, role: 'test' }] };
}

function rank(taken: Taken): number {
  const isUsual = !VARIANT.test(taken.job.title) && isStable(taken.steps.map(versionOf));
  return (has(taken, 'test') ? 0 : has(taken, 'lint') ? 2 : 4) + (isUsual ? 0 : 1);
}

function reasonAgainst(taken: Taken, chosen: readonly Taken[]): string | undefined {
  const { job, gate, steps } = taken;
  const checks = gate.filter(({ role }) => role === 'test' || role === 'lint');
  const earlier = chosen.flatMap((each) => each.gate);
  const isNewProject = gate.some(({ directory }) => !earlier.some((command) => command.directory === directory));

  if (/report/i.test(job.title) && job.needs.length > 0) return "it only gathers other jobs' results";
  if (NOT_A_GATE.test(`${job.title} ${job.path}`) && !/test/i.test(job.title))
    return 'it is not a check of the kind that a gate runs';
  if (checks.length === 0) {
    const builds = gate.some(({ text }) => /build|compile|^make\b/.test(text) && !text.startsWith('docker'));
    const isWanted = isNewProject || chosen.some((other) => isNeededBy(taken, other));
    if (!builds || !isWanted) return 'it runs no test, lint or type check';
  }
  if (chosen.length === 0) return undefined;

  const isRepeat = checks.every((check) => isAmong(check, earlier));
  if (checks.length > 0 && isRepeat) return 'another job runs the same checks';
  const tools = chosen.flatMap((each) => each.steps);
  const other = steps.find((step) => versionOf(step) !== versionOf(sameTool(step, tools) ?? step));
  if (other && !isStable([versionOf(other)])) {
    return `it needs another toolchain, ${versionOf(other)}`;
  }
  return VARIANT.test(job.title) && !isNewProject ? 'it checks the same code in another setting' : undefined;
}
