import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { type Bundle, type Programs, programsOf } from '../../catalog/bundle.js';
import { entryParameters, outputsOf, planSourceOf, stepsOf } from '../../pattern/graph.js';
import { Refusal } from '../../pattern/refusal.js';
import { suggest } from '../../pattern/spelling.js';
import { schemaChecks } from '../execute/output-schema.js';
import { within } from '../files/lookup.js';
import { namesOf } from '../plan/naming.js';
import { planName, runId } from '../store/identity.js';
import type { RunStorage } from '../store/storage.js';
import { type PlanText, readPlan } from './plan-source.js';
import { resolveRequest, type RunRequest } from './request.js';

/** All that a run would start from. To draft one writes nothing. */
export interface RunDraft {
  /** The id of the first generation. */
  readonly id: string;
  /** The id that earlier releases gave this plan's run, where that was another. */
  readonly formerId?: string;
  readonly plan: string;
  /** The name of the user's own folder for this plan, under `.gantry/`. */
  readonly folder: string;
  /** The pattern as it was asked for, which may be a file, and its name. */
  readonly selector: string;
  readonly name: string;
  readonly bundle: Bundle;
  readonly programs: Programs;
  /** The entry's parameters that were given, and its plan source. */
  readonly parameters: Readonly<Record<string, string>>;
  readonly source?: PlanText & { readonly parameter: string; readonly path: string };
}

export async function draftRun({ repository }: RunStorage, request: RunRequest): Promise<RunDraft> {
  const { catalog, selector, parameters } = await resolveRequest(request);
  const { name, bundle } = catalog.bundle(selector, request.cwd);
  const programs = programsOf(bundle, name);
  // A schema that is no schema is refused now, and not after the session that wrote to it.
  await schemaChecks([programs.main, programs.merge].flatMap(stepsOf).flatMap(outputsOf));
  const declared = entryParameters(programs.main);
  for (const { name: parameter, holdsPrompt } of declared) {
    const id = holdsPrompt ? parameters[parameter] : undefined;
    if (id !== undefined && !Object.hasOwn(bundle.prompts, id)) {
      throw new Refusal(
        `The parameter ${parameter} names no prompt: "${id}".${suggest(id, Object.keys(bundle.prompts))}`,
      );
    }
  }

  // The run reads these from the root of its worktree, and the user gave them from where they stood.
  for (const { name: parameter, kind, declaredPlanSource } of declared) {
    const given = kind === 'path' && !declaredPlanSource && parameters[parameter];
    const path =
      given && existsSync(resolve(request.cwd, given)) && within(repository.root, resolve(request.cwd, given));
    if (path) parameters[parameter] = path;
  }

  const sourceParameter = planSourceOf(programs.main);
  if (!sourceParameter) {
    const plan = planName(name);
    const values = JSON.stringify(declared.map((each) => parameters[each.name] ?? each.default));
    return { id: runId(plan, name, values), plan, folder: plan, selector, name, bundle, programs, parameters };
  }

  const label = parameters[sourceParameter.name] ?? sourceParameter.default!;
  const path = resolve(request.cwd, label);
  const read = readPlan(path, label);
  const { name: plan, title } = namesOf(read, path, repository.root);
  const source = { ...read, title, path, parameter: sourceParameter.name };
  parameters[source.parameter] = within(repository.root, path) ?? basename(path);

  const folder = planName(path);
  const idUnder = (prefix: string): string => runId(prefix, name, (source.identity ?? source.text).normalize());
  const formerId = folder === plan ? undefined : idUnder(folder);
  return { id: idUnder(plan), formerId, plan, folder, selector, name, bundle, programs, parameters, source };
}
