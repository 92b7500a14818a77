import type { AgentForStage } from '../../agent/choose.js';
import type { Guard } from '../integrity/guard.js';
import type { Instructions } from '../integrity/instructions.js';
import type { Run } from '../run.js';
import type { Worktrees } from '../worktree/worktrees.js';
import type { Children } from './children.js';
import type { Host } from './host.js';

/** What it takes to start an agent in a run's worktree. */
export interface SessionContext {
  readonly run: Run;
  readonly host: Host;
  readonly children: Children;
  readonly worktrees: Worktrees;
  readonly guard: Guard;
  readonly instructions: Instructions;
  /** Chosen when first needed, since a pattern without agent steps needs none. */
  agents(): AgentForStage;
}
