/** A pattern file and all that it includes, checked by the loader and ready to run. Plain data. */
export interface Program {
  /** The entry file's name without `.toml`. */
  readonly name: string;
  readonly header: Header;
  /** Holds the built-in empty pattern `nothing` too. */
  readonly patterns: Readonly<Record<string, Pattern>>;
}

export interface Header {
  readonly entry: string;
  readonly description: string;
  readonly default: boolean;
  /** False for a part that works only inside another pattern. */
  readonly runnable: boolean;
  readonly cliFlags: readonly CliFlag[];
  readonly onStop?: string;
  /** The pattern file that runs to repair a merge. */
  readonly merge: string;
  /** A run that ends green has built the plan, so the open items of the plan's own list are ticked. */
  readonly ticksPlan: boolean;
  readonly title?: string;
  readonly whenToUse?: string;
  readonly notFor?: string;
  readonly profile?: { readonly cost: string; readonly speed: string; readonly rigor: string };
  readonly tags: readonly string[];
  readonly credits: readonly { readonly name: string; readonly url: string; readonly note: string }[];
  /** Findings of `pattern check` that this file accepts, and those that its includes can answer for. */
  readonly accepted: readonly Acceptance[];
}

export const FINDING_KINDS = [
  'ungated-work',
  'unbraked-loop',
  'absent-verdict',
  'unreachable-pattern',
  'absent-output',
] as const;
export type FindingKind = (typeof FINDING_KINDS)[number];

export interface Acceptance {
  readonly finding: FindingKind;
  /** The step, pattern or output that the finding is about. */
  readonly at: string;
  readonly reason: string;
}

export interface CliFlag {
  readonly flag: string;
  /** Absent means the plan source. */
  readonly parameter?: string;
  readonly description: string;
}

export interface Pattern {
  readonly name: string;
  readonly parameters: readonly Parameter[];
  readonly steps: readonly Step[];
}

export interface Parameter {
  readonly name: string;
  readonly kind: 'path' | 'string';
  readonly default?: string;
  readonly description?: string;
  readonly declaredPlanSource: boolean;
  /** Every pattern below that has a parameter of this name, and is not given it, takes this value. */
  readonly passDown: boolean;
  readonly ask?: string;
  readonly example?: string;
  /** Its value ends up as an agent step's `prompt`, so it must be a prompt id. */
  readonly holdsPrompt?: boolean;
}

/** Text that may hold `{{references}}`. */
export type Template = string;

export interface Output {
  readonly name: string;
  /** Relative. One that ends in `/` is a directory. */
  readonly path: Template;
  readonly values?: readonly string[];
  readonly scope: 'invocation' | 'run';
  readonly required: boolean;
  /** Tells the session what to write there. */
  readonly description?: string;
  /** The JSON Schema that the file must satisfy. */
  readonly schema?: object;
}

export type BoundaryReference =
  'run-base' | 'iteration-start' | { readonly before: string } | { readonly after: string };

/** The loader turns the aliases `green` and `red` into these. */
export type Outcome = 'succeeded' | 'failed';

export type Step = NamedStep | IfOutputStep | IfOutcomeStep | StopStep;
export type NamedStep = ProducingStep | CallStep | ForStep | ParallelStep | AdoptStep | ServiceStep;
export type ProducingStep = AgentStep | GateStep | CommandStep | ApprovalStep;

interface Named {
  readonly name: string;
  readonly restore?: BoundaryReference;
}

/** What the sessions within one step may use. Each is a number, `unbounded`, or a reference to one. */
export interface Budget {
  readonly sessions?: Template;
  readonly minutes?: Template;
}

export interface AgentStep extends Named {
  readonly type: 'agent';
  readonly prompt: Template;
  readonly inputs: readonly Template[];
  readonly outputs: readonly Output[];
  readonly text: Readonly<Record<string, Template>>;
  readonly diff?: BoundaryReference;
  readonly judgingGate?: Template;
  readonly readOnly: boolean;
  /** Only as written: `judges.ts` has the default. */
  readonly judges?: boolean;
  readonly protected: readonly Template[];
  readonly onPlanChange?: string;
  /** Only as written: the default depends on the prompt id, which a parameter may supply. */
  readonly stage?: string;
  readonly summarize: boolean;
  readonly timeoutMs?: number;
  /** `yes` where the pattern takes care of what the session leaves undone, so that to run out of time is no failure. */
  readonly partial?: Template;
  readonly coach?: Coach;
  /** From the keys `continue` and `fork`. */
  readonly conversation?: { readonly mode: 'continue' | 'fork'; readonly step: string };
}

/** The cheap model, looking at a session's work as it goes. */
export interface Coach {
  readonly prompt: string;
  readonly everyMs: number;
}

export interface GateStep extends Named {
  readonly type: 'gate';
  readonly command: Template;
  readonly reuse: boolean;
  readonly summarize: boolean;
  readonly timeoutMs?: number;
}

export const BUILTINS = ['stage-plan', 'list-items', 'check-order', 'tick'] as const;

/** Work on plans and task files that Gantry does itself, in place of shell text. */
export interface Builtin {
  readonly name: (typeof BUILTINS)[number];
  readonly input: Template;
}

export interface CommandStep extends Named {
  readonly type: 'command';
  /** Empty where there is a `builtin`. */
  readonly run: string;
  readonly builtin?: Builtin;
  readonly outputs: readonly Output[];
  /** It judges the tree as a gate does: its writes to the worktree are discarded, and it can be a workflow step. */
  readonly judges: boolean;
  readonly timeoutMs?: number;
}

export interface ApprovalStep extends Named {
  readonly type: 'approval';
  readonly question: Template;
  readonly inputs: readonly Template[];
  readonly outputs: readonly Output[];
}

export interface IfOutputStep {
  readonly type: 'if-output';
  readonly name?: string;
  /** An output or a parameter. The two never share a name. */
  readonly output: string;
  readonly then: Readonly<Record<string, string>>;
  readonly else?: string;
}

export interface IfOutcomeStep {
  readonly type: 'if-outcome';
  readonly name?: string;
  readonly step: string;
  readonly outcome: Outcome;
  readonly then: string;
  readonly else?: string;
}

export interface StopStep {
  readonly type: 'stop';
  readonly name?: string;
  readonly note: Template;
  readonly resume?: 'entry';
}

export type Arguments = Readonly<Record<string, Template>>;

export interface CallStep extends Named {
  readonly type: 'call';
  readonly pattern: string;
  readonly parameters: Arguments;
  /** The call lies on a cycle, so the loader has proved it to be in tail position. */
  readonly recursive: boolean;
  readonly budget?: Budget;
}

export interface ForStep extends Named {
  readonly type: 'for';
  readonly directory: Template;
  readonly body: string;
  readonly parameters: Arguments;
  readonly fail: 'stop' | 'continue';
  /** With this, the tasks' `needs` decide their order, and up to so many that are ready run at once. */
  readonly jobs?: Template;
  readonly budget?: Budget;
}

export interface ParallelStep extends Named {
  readonly type: 'parallel';
  readonly over: { readonly branches: readonly string[] } | { readonly directory: Template; readonly body: string };
  /** Each branch takes those that its pattern declares. */
  readonly parameters: Arguments;
  /** A whole number, or a reference to a parameter that holds one. */
  readonly limit: Template;
  readonly fail: 'stop' | 'continue';
  readonly join: 'merge' | 'discard' | 'keep';
  readonly runners: 'local' | 'matrix';
  readonly budget?: Budget;
}

export interface AdoptStep extends Named {
  readonly type: 'adopt';
  /** A `parallel` step of this invocation with `join = "keep"`. */
  readonly from: string;
  /** A branch's pattern name, or its task file's name without the extension. */
  readonly choice: Template;
}

export interface ServiceStep extends Named {
  readonly type: 'service';
  readonly run: string;
  readonly ready?: string;
  readonly timeoutMs?: number;
}
