import { posix } from 'node:path';
import type { TaskFile } from '../ledger/thread-events.js';
import type { Arguments, BoundaryReference, Step, Template } from '../pattern/program.js';
import { type Reference, substitute, wholeReference } from '../pattern/reference.js';
import { quoteWord } from '../pattern/shell.js';
import type { Bindings, Context, Invocation, State, TaskScope } from './state.js';

/** A reference that has no value. It fails the step that holds it. */
export class Unresolved extends Error {
  constructor(
    message: string,
    readonly absentOutput?: string,
  ) {
    super(message);
  }
}

/** What one invocation can see. */
export class Scope {
  constructor(
    private readonly context: Context,
    private readonly state: Pick<State, 'shared' | 'started'>,
    readonly invocation: Invocation,
  ) {}

  get outputs(): Bindings {
    return { ...this.state.shared, ...this.invocation.outputs };
  }

  render(template: Template): string {
    return substitute(template, (reference) =>
      reference.isOptional ? (ifResolved(() => this.#valueOf(reference)) ?? '') : this.#valueOf(reference),
    );
  }

  /** For notes, in which whatever has no value is blank. */
  renderLeniently(template: Template): string {
    return substitute(template, (reference) => ifResolved(() => this.#valueOf(reference)) ?? '');
  }

  renderEach(templates: Arguments): Record<string, string> {
    return Object.fromEntries(Object.entries(templates).map(([name, template]) => [name, this.render(template)]));
  }

  /** How many may run at once. `what` names it for the person who gave something else. */
  count(template: Template, what: string): number {
    const text = this.render(template).trim();
    if (!/^[1-9]\d*$/.test(text)) throw new Unresolved(`${what} must be a whole number above 0, not "${text}".`);
    return Number(text);
  }

  /** Nothing is ever substituted into shell text: a reference is the whole command or it is text. */
  command(template: Template): string {
    const reference = wholeReference(template);
    if (!reference) return template;
    const value = this.#valueOf(reference);
    return this.#isPath(reference) && value !== '' ? quoteWord(value) : value;
  }

  boundary(reference: BoundaryReference): string {
    if (reference === 'run-base') return this.state.started.base;
    if (reference === 'iteration-start') return this.invocation.taskScope.iterationStart;

    const [step, side] =
      'before' in reference ? [reference.before, 'before' as const] : [reference.after, 'after' as const];
    const commit = own(this.invocation.steps, step)?.[side];
    if (commit === undefined)
      throw new Unresolved(`There is no boundary ${side} ${step}, because that step has not run.`);
    return commit;
  }

  variables(): Record<string, string> {
    const { parameters, taskScope, steps } = this.invocation;
    const variables: Record<string, string> = { task: taskScope.task ? this.#taskPath(taskScope.task) : '' };
    for (const [name, { value }] of Object.entries(parameters)) variables[name] = value;
    for (const [name, output] of Object.entries(this.outputs)) {
      if (output) variables[name] = output.value ?? this.absolute(output.path);
    }
    for (const [name, { results }] of Object.entries(steps)) {
      if (results !== undefined) variables[`${name}_results`] = this.absolute(results);
    }
    return variables;
  }

  absolute(path: string): string {
    return posix.join(this.context.orchestration, path);
  }

  #valueOf({ name, field }: Reference): string {
    const { parameters, taskScope, steps } = this.invocation;
    if (name === 'task') return this.#taskValue(field);
    if (name === 'stop') return stopValue(taskScope, field);

    const results = field === 'results' ? own(steps, name)?.results : undefined;
    if (results !== undefined) return this.absolute(results);
    const evidence = field === 'evidence' ? own(steps, name)?.evidence : undefined;
    if (evidence !== undefined) return evidence;
    const parameter = own(parameters, name);
    if (parameter) return parameter.value;

    const output = own(this.outputs, name);
    if (!output) throw new Unresolved(`The output ${name} is needed, but it was not written.`, name);
    return field === 'text' ? (output.text ?? '') : (output.value ?? this.absolute(output.path));
  }

  #taskValue(field: string | undefined): string {
    const { task } = this.invocation.taskScope;
    if (!task) throw new Unresolved('{{task}} is used where no task is active.');
    if (field === undefined) return this.#taskPath(task);

    if (field === 'prompt' && task.prompt === '') {
      throw new Unresolved(`${posix.basename(task.path)} has no prose to give a session. Write what is to be done.`);
    }
    const value = field === 'prompt' ? task.prompt : own(task.keys, field);
    if (value !== undefined) return value;
    throw new Unresolved(
      `${posix.basename(task.path)} has no "${field}". Add it to the front matter, between +++ lines.`,
    );
  }

  #taskPath({ root, path }: TaskFile): string {
    return root === 'orchestration' ? this.absolute(path) : path;
  }

  #isPath({ name, field }: Reference): boolean {
    if (field !== undefined) return false;
    return own(this.invocation.parameters, name)?.isPath ?? own(this.outputs, name)?.value === undefined;
  }
}

export function ifResolved<T>(resolve: () => T): T | undefined {
  try {
    return resolve();
  } catch (error) {
    if (error instanceof Unresolved) return undefined;
    throw error;
  }
}

/** A name such as `constructor` is a valid one, and must not find what every object inherits. */
export function own<T>(record: Readonly<Record<string, T>>, name: string): T | undefined {
  return Object.hasOwn(record, name) ? record[name] : undefined;
}

/** A fresh invocation. It takes the arguments that its pattern declares, then what is passed down, then defaults. */
export function invoke(
  context: Context,
  program: Invocation['program'],
  pattern: string,
  values: Readonly<Record<string, string>>,
  taskScope: TaskScope,
): Invocation {
  const parameters: Record<string, Invocation['parameters'][string]> = {};
  let { passedDown = {} } = taskScope;
  for (const { name, kind, passDown, default: fallback = '' } of context[program].patterns[pattern]!.parameters) {
    const value = own(values, name) ?? own(passedDown, name) ?? fallback;
    parameters[name] = { value, isPath: kind === 'path' };
    if (passDown) passedDown = { ...passedDown, [name]: value };
  }
  return {
    kind: 'invocation',
    program,
    cursors: [{ pattern, index: 0 }],
    parameters,
    outputs: {},
    carried: {},
    steps: {},
    services: [],
    taskScope: { ...taskScope, passedDown },
  };
}

/** The place outside every `for`. */
export function outermostScope(start: string): TaskScope {
  return { directories: [], planDirectories: [], iterationStart: start, attemptStart: start };
}

/** The steps from the invocation's cursor to the end of that pattern. */
export function stepsAhead(context: Context, invocation: Invocation): readonly Step[] {
  const { pattern, index } = invocation.cursors.at(-1)!;
  return context[invocation.program].patterns[pattern]!.steps.slice(index);
}

export function currentStep<S extends Step = Step>(context: Context, invocation: Invocation): S {
  const { pattern, index } = invocation.cursors.at(-1)!;
  return context[invocation.program].patterns[pattern]!.steps[index] as S;
}

function stopValue({ stop }: TaskScope, field: string | undefined): string {
  if (!stop) throw new Unresolved('{{stop}} is used outside the on_stop pattern.');
  if (field === 'kind') return stop.kind;
  return field === 'step' ? stop.step : stop.note;
}
