import * as z from 'zod';
import {
  type AgentStep,
  type ApprovalStep,
  BUILTINS,
  type CommandStep,
  type GateStep,
  type ServiceStep,
} from '../program.js';
import { boundary, inputs, named, outputs, summarize, timeout } from './step-keys.js';
import { duration, filled, mention, scalar } from './words.js';

export const agent = z
  .strictObject({
    type: z.literal('agent').describe('One fresh agent session, whose work is committed at its end.'),
    ...named,
    prompt: filled.describe('A prompt id, a reference to a parameter that holds one, or {{task.prompt}}.'),
    inputs,
    outputs,
    text: z.record(z.string(), scalar).default({}).describe("Prose for the prompt's placeholders, by name."),
    diff: boundary.optional().describe('Show the changes since this boundary as {{DIFF}}.'),
    judging_gate: z.string().optional().describe('The command shown as {{GATE_PATH}}. Default: the next gate.'),
    read_only: z.boolean().default(false).describe('Discard its changes to the worktree. Outputs are still written.'),
    judges: z
      .boolean()
      .optional()
      .describe(
        "Whether it judges other sessions' work. By default that follows from `diff`, `read_only` and its outputs.",
      ),
    protected: z.array(z.string()).default([]).describe('Paths that this session may not change.'),
    on_plan_change: mention.optional().describe('A pattern to run if the session edits the plan files.'),
    stage: filled.optional().describe('Selects the agent and model: plan, execute, review, troubleshoot or any word.'),
    summarize,
    timeout,
    partial: z
      .union(
        [z.boolean().transform((isOn) => (isOn ? 'yes' : 'no')), z.string().regex(/^(yes|no|\{\{.*\}\})$/)],
        'must be true, false, or one reference to "yes" or "no".',
      )
      .optional()
      .describe('The pattern takes care of what it leaves undone, so to run out of time is no failure.'),
    coach: z
      .strictObject({
        prompt: filled.default('coach').describe("The id of the coach's prompt."),
        every: duration.describe('How long it waits before each look, such as "5m".'),
      })
      .transform(({ prompt, every }) => ({ prompt, everyMs: every! }))
      .optional()
      .describe('Has the cheap model look at the work as it goes, and object to drift from the brief.'),
    continue: mention.optional().describe("Continue in that agent step's conversation."),
    fork: mention.optional().describe("Branch from that agent step's conversation."),
  })
  .refine((step) => step.continue === undefined || step.fork === undefined, {
    path: ['fork'],
    error: 'cannot stand beside "continue". Keep one of them.',
  })
  .transform(({ judging_gate, read_only, on_plan_change, timeout, continue: continued, fork, ...rest }): AgentStep => ({
    ...rest,
    judgingGate: judging_gate,
    readOnly: read_only,
    onPlanChange: on_plan_change,
    timeoutMs: timeout,
    conversation: continued ? { mode: 'continue', step: continued } : fork ? { mode: 'fork', step: fork } : undefined,
  }));

export const gate = z
  .strictObject({
    type: z.literal('gate').describe('Judges the commit with a command. Exit 0 is green.'),
    ...named,
    command: filled.describe('Text for bash, or one reference.'),
    reuse: z.boolean().default(false).describe('Skip the run if this command was already green on this tree.'),
    summarize,
    timeout,
  })
  .transform(({ timeout, ...rest }): GateStep => ({ ...rest, timeoutMs: timeout }));

export const command = z
  .strictObject({
    type: z.literal('command').describe('Runs bash text in the worktree, and commits what it changes.'),
    ...named,
    run: filled.optional().describe('Text for bash. Parameters and outputs arrive as environment variables.'),
    builtin: z.enum(BUILTINS).optional().describe('In place of `run`: work on a plan that Gantry does itself.'),
    input: filled.optional().describe('The plan, directory or task that the builtin works on.'),
    outputs,
    judges: z.boolean().default(false).describe('It judges the tree as a gate does, and its changes are discarded.'),
    timeout,
  })
  .refine(({ run, builtin, input, judges }) => (run ? !builtin && !input : builtin && input && !judges), {
    error: 'step needs either "run", or both "builtin" and "input". A builtin cannot have "judges".',
  })
  .transform(({ timeout, run = '', builtin, input = '', ...rest }): CommandStep => ({
    ...rest,
    run,
    builtin: builtin && { name: builtin, input },
    timeoutMs: timeout,
  }));

export const approval: z.ZodType<ApprovalStep> = z.strictObject({
  type: z.literal('approval').describe('Pauses the run until a person answers.'),
  ...named,
  question: filled.describe('What the person is asked.'),
  inputs,
  outputs: outputs.describe("One output with `values` for the answer, and perhaps a file for the person's note."),
});

export const service = z
  .strictObject({
    type: z.literal('service').describe('Starts a process that lives until this invocation ends.'),
    ...named,
    run: filled.describe('Text for bash that stays in the foreground.'),
    ready: filled.optional().describe('Text for bash, polled until it exits 0.'),
    timeout: timeout.describe('The longest to wait for `ready`.'),
  })
  .transform(({ timeout, ...rest }): ServiceStep => ({ ...rest, timeoutMs: timeout }));
