import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import * as z from 'zod';
import { readText } from '../../../catalog/files.js';

export const WORKFLOWS_FOLDER = '.github/workflows';

/** A part of the CI that `init` names and passes over. The message completes "it was left out, because…". */
export class NotTaken extends Error {}

const text = z.union([z.string(), z.number(), z.boolean(), z.null()]).transform((value) => String(value ?? ''));
const table = <Value extends z.ZodType>(value: Value): z.ZodType<Record<string, z.output<Value>>> =>
  z.preprocess((given) => given ?? {}, z.record(z.string(), value));
const runDefaults = z.object({ shell: text.optional(), 'working-directory': text.optional() });
const defaults = z.object({ run: runDefaults.optional() }).optional();

const step = runDefaults.extend({
  id: text.optional(),
  name: text.optional(),
  if: text.optional(),
  'continue-on-error': text.optional(),
  uses: z.string().optional(),
  with: table(text),
  run: text.optional(),
  env: table(text),
});

const job = z.object({
  name: text.optional(),
  if: text.optional(),
  'continue-on-error': text.optional(),
  needs: z.union([z.string().transform((id) => [id]), z.array(z.string())]).default([]),
  'runs-on': z.unknown().optional(),
  environment: z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)]).optional(),
  container: z.unknown().optional(),
  strategy: z.object({ matrix: z.unknown().optional() }).optional(),
  services: table(z.union([z.string().transform((image) => ({ image })), z.record(z.string(), z.unknown())])),
  env: table(text),
  defaults,
  steps: z.array(step).default([]),
  uses: z.string().optional(),
  with: table(z.unknown()),
});

const declaredInputs = table(z.object({ default: z.unknown().optional() }).nullable());
const event = z.looseObject({ types: z.unknown().optional(), inputs: declaredInputs });

const workflow = z.object({
  name: text.optional(),
  on: z.preprocess(
    (on) =>
      typeof on === 'string' || Array.isArray(on)
        ? Object.fromEntries([on].flat().map((name) => [String(name), {}]))
        : on,
    z.record(z.string(), event.catch({ inputs: {} })),
  ),
  env: table(text),
  defaults,
  // Each is parsed by itself, so that one odd job does not cost the others.
  jobs: z.record(z.string(), z.unknown()),
});

const action = z.object({
  inputs: declaredInputs,
  runs: z.object({ using: z.string(), steps: z.array(step).default([]) }),
});

export type StepFile = z.infer<typeof step>;
export type JobFile = z.infer<typeof job>;
export type WorkflowFile = z.infer<typeof workflow>;

/** Paths from the repository's root. */
export function workflowPaths(root: string): string[] {
  const names = existsSync(`${root}/${WORKFLOWS_FOLDER}/.`) ? readdirSync(join(root, WORKFLOWS_FOLDER)) : [];
  return names
    .filter((name) => /^[^.].*\.ya?ml$/.test(name))
    .map((name) => `${WORKFLOWS_FOLDER}/${name}`)
    .sort();
}

export function readWorkflow(root: string, path: string): WorkflowFile {
  return understood(workflow, readYaml(root, path));
}

export function readJob(written: unknown): JobFile {
  return understood(job, written);
}

export function readAction(root: string, folder: string): z.infer<typeof action> {
  const path = [`${folder}/action.yaml`].find((file) => existsSync(join(root, file))) ?? `${folder}/action.yml`;
  return understood(action, readYaml(root, path));
}

/** The inputs that a composite action or a called workflow gets. */
export function withDefaults(declared: z.infer<typeof declaredInputs>, given: object): Record<string, unknown> {
  const fallbacks = Object.entries(declared).map(([name, input]) => [name, input?.default ?? ''] as const);
  return { ...Object.fromEntries(fallbacks), ...given };
}

function readYaml(root: string, path: string): unknown {
  let content;
  try {
    content = readText(join(root, path), path);
    if (content !== undefined && !content.includes('\0'))
      return parse(content, { logLevel: 'error', maxAliasCount: 5000 });
  } catch (error) {
    throw new NotTaken(`it cannot be read: ${(error as Error).message.split('\n')[0]!.replace(/[:.]$/, '')}`);
  }
  throw new NotTaken(content === undefined ? `${path} does not exist` : 'it is not UTF-8 text');
}

function understood<Shape>(schema: z.ZodType<Shape>, value: unknown): Shape {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const where = error.issues[0]?.path.join('.');
  throw new NotTaken(
    where ? `its \`${where}\` is missing, or has a form that Gantry does not know` : 'it is no YAML mapping',
  );
}
