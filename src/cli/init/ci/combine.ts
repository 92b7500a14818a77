import { isDeepStrictEqual } from 'node:util';
import type { Preparation, Variables } from '../project.js';
import { type Command, isAmong, WORKSPACE } from '../script.js';
import { expressionsIn } from './expressions.js';
import type { Notes } from './notes.js';
import { has, isNeededBy, sameTool, versionOf } from './select.js';
import { nameOf, type Taken } from './take.js';

/** Several jobs of the CI as one. */
export interface Combined {
  readonly checkout: Variables;
  readonly env: Variables;
  readonly services: Readonly<Record<string, unknown>>;
  readonly steps: readonly Preparation[];
  readonly setup: readonly Command[];
  readonly gate: readonly Command[];
}

/** The first job's variables become the workflow's. Those of the others go with their own commands. */
export function combine(jobs: readonly Taken[], notes: Notes): Combined {
  const env = without(jobs[0]?.env ?? {}, (_name, value) => value.includes(WORKSPACE));
  const ownEnv = (taken: Taken, more: unknown): Variables =>
    without({ ...taken.env, ...(more as Variables) }, (name, value) => env[name] === value);

  const commands = (part: 'setup' | 'gate', order: readonly Taken[]): Command[] => {
    const byJob = order.map((taken) => taken[part].map((each) => ({ ...each, env: ownEnv(taken, each.env) })));
    return byJob.flatMap((own, index) => own.filter((each) => !isAmong(each, byJob.slice(0, index).flat())));
  };
  // Builds that other jobs wait for come first, and then the quick checks.
  const turn = (taken: Taken): number =>
    jobs.some((other) => isNeededBy(taken, other)) ? 0 : has(taken, 'test') ? 2 : 1;
  const inTurn = [...jobs].sort((a, b) => turn(a) - turn(b));

  const steps: Preparation[] = [];
  for (const taken of jobs) {
    for (const { source, step } of taken.steps) {
      const own = { ...step, env: step.run === undefined ? step.env : ownEnv(taken, step.env) };
      addStep(steps, { source, step: own }, taken.job.label, notes);
    }
  }
  return {
    checkout: Object.assign({}, ...jobs.map(({ checkout }) => checkout).reverse()) as Variables,
    env,
    services: servicesOf(jobs, notes),
    steps: connected(steps, notes),
    setup: commands('setup', jobs),
    gate: commands('gate', inTurn),
  };
}

function addStep(steps: Preparation[], next: Preparation, label: string, notes: Notes): void {
  const tool = sameTool(next, steps);
  if (!tool) {
    const essence = ({ step }: Preparation): unknown[] => [step.uses, step.with, step.run, step['working-directory']];
    if (!steps.some((step) => isDeepStrictEqual(essence(step), essence(next)))) steps.push(next);
    return;
  }

  const [kept, wanted] = [versionOf(tool), versionOf(next)];
  if (wanted && wanted !== kept) {
    notes.add(`${label}, version ${wanted} of ${nameOf(next.step.uses)}`, `all checks share ${kept || 'one version'}`);
  }
  // Rust's linters are components of its toolchain.
  const [ours, theirs] = [tool, next].map(({ step }) => step.with as Variables);
  const components = new Set(`${ours?.components ?? ''} ${theirs?.components ?? ''}`.match(/[\w-]+/g));
  if (components.size === 0) return;
  steps[steps.indexOf(tool)] = {
    ...tool,
    step: { ...tool.step, with: { ...ours, components: [...components].join(', ') } },
  };
}

/** A step that reads another's output stays only if that one does, and one that only gives an output only if it is read. */
function connected(steps: readonly Preparation[], notes: Notes): Preparation[] {
  const idsReadBy = ({ step }: Preparation): string[] =>
    expressionsIn(step).flatMap((source) => source.match(/(?<=\bsteps\.)[\w-]+/g) ?? []);
  const fed = steps.filter((each, index) => {
    const missing = idsReadBy(each).find((id) => !steps.slice(0, index).some(({ step }) => step.id === id));
    if (missing) notes.add(nameOf(each.step.uses), `it needs the step ${missing}`);
    return !missing;
  });

  const unclaimed = new Set(fed.flatMap(idsReadBy));
  return fed.flatMap(({ source, step }) => {
    const isRead = unclaimed.delete(String(step.id));
    if (!isRead && step.id !== undefined && step.run !== undefined) return [];
    const parts = Object.entries({ ...step, id: isRead ? step.id : undefined });
    return [{ source, step: Object.fromEntries(parts.filter(([, value]) => !isDeepStrictEqual(value ?? {}, {}))) }];
  });
}

function servicesOf(jobs: readonly Taken[], notes: Notes): Record<string, unknown> {
  const services: Record<string, unknown> = {};
  const usedPorts = new Set<string>();
  for (const { job } of jobs) {
    for (const [name, service] of Object.entries(job.services)) {
      if (!service.image || isDeepStrictEqual(services[name], service)) continue;
      const ports = ('ports' in service ? (service.ports as string[]) : []).map((port) => port.replace(/:[^:]*$/, ''));
      const unknown = expressionsIn(service).find((source) => !/^(secrets|vars|github)\.\w+$/.test(source));

      if (unknown) notes.add(`${job.label}, service ${name}`, `it needs \`${unknown}\``);
      else if (ports.some((port) => usedPorts.has(port)))
        notes.add(`${job.label}, service ${name}`, 'another service has its port');
      else {
        services[name in services ? `${job.id}-${name}` : name] = service;
        for (const port of ports) usedPorts.add(port);
      }
    }
  }
  return services;
}

function without(env: Variables, unwanted: (name: string, value: string) => boolean): Variables {
  return Object.fromEntries(Object.entries(env).filter(([name, value]) => !unwanted(name, value)));
}
