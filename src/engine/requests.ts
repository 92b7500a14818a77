import { posix } from 'node:path';
import { gateTemplates } from '../pattern/gate-commands.js';
import { judges, verdictOutput } from '../pattern/judges.js';
import type { AgentStep, GateStep, Output, ProducingStep, Program, ServiceStep, Template } from '../pattern/program.js';
import { wholeReference } from '../pattern/reference.js';
import { defaultStage, TASK_PROMPT } from '../pattern/stage.js';
import type { AgentRequest, OutputTarget, StepContext, StepRequest } from './effects.js';
import { ifResolved, own, Scope, stepsAhead, Unresolved } from './scope.js';
import type { Invocation } from './state.js';
import type { Turn } from './turn.js';

/** Resolves all of a step's references into what the driver is asked to do. */
export function requestFor(
  turn: Turn,
  scope: Scope,
  step: ProducingStep | ServiceStep,
  outputs: readonly OutputTarget[],
): StepRequest {
  const basics = {
    step: step.name,
    context: contextOf(turn, scope),
    timeoutMs: 'timeoutMs' in step ? step.timeoutMs : undefined,
  };
  switch (step.type) {
    case 'agent':
      return { type: 'agent', ...basics, outputs, ...briefing(turn, scope, step) };
    case 'gate':
      return {
        type: 'gate',
        ...basics,
        command: gateCommand(scope, step),
        reuse: step.reuse,
        summarize: step.summarize,
      };
    case 'command':
      return {
        type: 'command',
        ...basics,
        run: step.run,
        builtin: step.builtin && { ...step.builtin, input: scope.render(step.builtin.input) },
        outputs,
        judges: step.judges,
      };
    case 'approval':
      return {
        type: 'approval',
        ...basics,
        question: scope.render(step.question),
        inputs: renderAll(scope, step.inputs),
        outputs,
      };
    case 'service':
      return { type: 'service', ...basics, run: step.run, ready: step.ready };
  }
}

export function targetOf(scope: Scope, step: ProducingStep, output: Output): OutputTarget {
  const written = scope.render(output.path);
  const path = posix.normalize(written).replace(/\/$/, '');
  if (posix.isAbsolute(written) || path === '.' || path.split('/')[0] === '..') {
    throw new Unresolved(`The output ${output.name} would be written to "${written}", which is outside its directory.`);
  }

  if (/^(_|ledger\.jsonl$)/.test(path)) {
    throw new Unresolved(
      `The output ${output.name} would be written to "${written}", which is a name of Gantry's own.`,
    );
  }

  const isInTaskDirectory = step.type !== 'command' && output.scope !== 'run';
  const directory = (isInTaskDirectory && scope.invocation.taskScope.directories[0]) || '';
  const { name, values, required, description, schema } = output;
  return {
    name,
    path: posix.join(directory, path),
    isDirectory: written.endsWith('/'),
    values,
    required,
    description,
    schema,
  };
}

function briefing(
  turn: Turn,
  scope: Scope,
  step: AgentStep,
): Omit<AgentRequest, 'type' | 'step' | 'context' | 'outputs'> {
  const { taskScope } = scope.invocation;
  const reference = wholeReference(step.prompt);
  const isProse = reference?.name === 'task' && reference.field === 'prompt';
  const rendered = scope.render(step.prompt);
  const prompt = isProse ? TASK_PROMPT : rendered;
  const stage = step.stage ?? defaultStage(prompt);
  const earlierSession = step.conversation && own(turn.thread.sessions, step.conversation.step);

  return {
    prompt,
    prose: isProse ? rendered : undefined,
    stage,
    inputs: renderAll(scope, step.inputs),
    text: scope.renderEach(step.text),
    supplied: taskScope.supplied ?? {},
    diff: step.diff ? scope.boundary(step.diff) : stage === 'troubleshoot' ? taskScope.attemptStart : undefined,
    judgingGate: judgingGate(turn, scope, step) || undefined,
    redGate: turn.thread.redGate,
    readOnly: step.readOnly,
    judges: judges({ ...step, prompt }),
    verdict: verdictOutput({ ...step, prompt })?.name,
    partial: scope.render(step.partial ?? '') === 'yes' || undefined,
    coach: step.coach,
    protected: renderAll(scope, step.protected),
    summarize: step.summarize,
    conversation:
      step.conversation && earlierSession ? { mode: step.conversation.mode, key: earlierSession } : undefined,
  };
}

function gateCommand(scope: Scope, step: GateStep): string {
  const command = scope.command(step.command);
  // The shell would run an empty command with success.
  if (command.trim() === '') throw new Unresolved(`The gate has no command: ${step.command} is empty.`);
  return command;
}

function judgingGate(turn: Turn, scope: Scope, { judgingGate: given }: AgentStep): string | undefined {
  if (given !== undefined) return wholeReference(given) ? scope.command(given) : scope.render(given);

  const gate = stepsAhead(turn.context, scope.invocation).find((step) => step.type === 'gate');
  return gate && ifResolved(() => scope.command(gate.command));
}

function renderAll(scope: Scope, templates: readonly Template[]): string[] {
  return templates.map((template) => scope.render(template)).filter((text) => text !== '');
}

function contextOf(turn: Turn, scope: Scope): StepContext {
  const { taskId, task, directories, planDirectories } = scope.invocation.taskScope;
  return { taskId, task, directories, planDirectories, variables: scope.variables(), gates: gatesAround(turn) };
}

/** What each gate that takes its command from a reference would run, were it reached from any open invocation. */
function gatesAround(turn: Turn): string[] {
  const commands = new Set<string>();
  for (const frame of turn.thread.stack) {
    for (const { command } of (frame.kind === 'merge' && frame.attempt?.derived?.gates) || []) commands.add(command);
    const invocation: Invocation | undefined =
      frame.kind === 'branch' ? frame.caller : frame.kind === 'invocation' ? frame : undefined;
    if (!invocation) continue;

    const scope = new Scope(turn.context, turn.draft, invocation);
    for (const template of referencedCommands(turn.context[invocation.program])) {
      const { name, field } = wholeReference(template)!;
      if (name === 'task' && field === 'gate' && !invocation.taskScope.task?.gateExists) continue;
      const command = ifResolved(() => scope.command(template));
      if (command) commands.add(command);
    }
  }
  return [...commands];
}

const referencedCommandsOf = new WeakMap<Program, readonly Template[]>();

function referencedCommands(program: Program): readonly Template[] {
  let templates = referencedCommandsOf.get(program);
  if (!templates) referencedCommandsOf.set(program, (templates = gateTemplates(program).filter(wholeReference)));
  return templates;
}
