import type { SessionResult } from '../../agent/agent.js';
import { type AgentForStage, DECORATION_STAGE } from '../../agent/choose.js';
import type { Address } from '../../engine/effects.js';
import type { Decorated } from '../../ledger/run-events.js';
import { Lookup } from '../files/lookup.js';
import { leftUsd } from './budget.js';
import type { SessionContext } from './session-context.js';

export interface Decoration<T> {
  /** The prompt's id. */
  readonly id: string;
  readonly prompt: () => string | Promise<string>;
  readonly parse: (reply: string) => T | undefined;
  /** What to record of a usable reply. */
  readonly record?: (value: T) => Omit<Decorated, 'type'>;
}

const TIME_LIMIT_MS = 45_000;
/** After this many in a row, the mechanical texts serve for the rest of the process. */
const MOST_FAILURES = 3;

/** Asks the cheap model for the texts that make a run pleasant to read. None of them decides anything. */
export class Decorator {
  #failures = 0;

  constructor(private readonly driver: SessionContext) {}

  get isOn(): boolean {
    const { run, host } = this.driver;
    const isAffordable = leftUsd(run.view) > 0;
    return host.settings.decorate && isAffordable && this.#failures < MOST_FAILURES && run.view.spent.sessions > 0;
  }

  /** Undefined where the caller's fallback has to serve. */
  async ask<T>(
    address: Address,
    { id, prompt, parse, record }: Decoration<T>,
    signal: AbortSignal,
  ): Promise<T | undefined> {
    const { driver } = this;
    const { run, guard } = driver;
    const worktree = driver.worktrees.asLeft(address.workspace, run.view.head);
    if (!this.isOn || signal.aborted || !worktree) return undefined;
    const chosen = cheapAgent(driver);
    if (!chosen) return undefined;

    const watch = guard.watchAside(address, new Lookup(run, [], worktree.directory));
    worktree.mayBeDirty = true;
    const request = { id, prompt: await prompt(), cwd: worktree.directory, signal };
    const { ending, reply, costUsd } = await oneShot(driver, chosen, request);
    watch.restore();

    this.#failures = ending.kind === 'finished' ? 0 : this.#failures + 1;
    const value = ending.kind === 'finished' ? parse(reply) : undefined;
    const recorded = value === undefined ? undefined : record?.(value);
    if (recorded || costUsd !== undefined) run.append({ type: 'decorated', costUsd, ...recorded });
    return value;
  }
}

export function oneShot(
  { run, host, children, instructions }: Pick<SessionContext, 'run' | 'host' | 'children' | 'instructions'>,
  { agent, model }: ReturnType<AgentForStage>,
  { id, prompt, cwd, signal }: { id: string; prompt: string; cwd: string; signal: AbortSignal },
): Promise<SessionResult> {
  return agent.run({
    prompt: run.storage.redactor.redact(prompt),
    cwd,
    env: {
      ...children.agentEnv(cwd),
      GANTRY_STEP: '',
      GANTRY_PROMPT: id,
      GANTRY_TASK: '',
      GANTRY_ORCHESTRATION: run.directory,
    },
    model,
    options: host.settings.stages[DECORATION_STAGE],
    oneShot: true,
    writable: [],
    timeoutMs: TIME_LIMIT_MS,
    signal,
    launch: children.launcher(cwd, [run.directory]),
    network: children.network,
    readBase: (path) => instructions.readBase(path),
    onActivity: () => {},
  });
}

/** A process that starts no session may have no agent, and is then not refused for the want of a nicer text. */
function cheapAgent(driver: SessionContext): ReturnType<AgentForStage> | undefined {
  try {
    return driver.agents()(DECORATION_STAGE);
  } catch {
    return undefined;
  }
}
