import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { type AgentForStage, chooseAgents } from '../../agent/choose.js';
import { unpricedModels } from '../../agent/unpriced.js';
import type { Pause } from '../../ledger/run-events.js';
import { needsAgent } from '../../pattern/graph.js';
import { Refusal } from '../../pattern/refusal.js';
import { Guard } from '../integrity/guard.js';
import { Instructions } from '../integrity/instructions.js';
import { PlanWatch } from '../integrity/plan-watch.js';
import { abort } from '../lifecycle/operator.js';
import type { Run } from '../run.js';
import { writeGivenScripts } from '../store/given-scripts.js';
import { PATCHES, STEPS, UNSHARED } from '../store/layout.js';
import { Worktrees } from '../worktree/worktrees.js';
import { warnOfUnpriced } from './budget.js';
import { Children } from './children.js';
import { Decorator } from './decorator.js';
import type { Driver } from './driver.js';
import { GateResults } from './gate-results.js';
import { GateTraffic } from './gate-traffic.js';
import type { Host } from './host.js';
import { MonthlySpend } from './monthly-spend.js';
import { keepHandEdits, recoverSteps } from './recovery.js';
import { Scheduler } from './scheduler.js';
import { Services } from './services.js';
import { Steering } from './steering.js';

/**
 * Advances a run until it is complete, stopped or paused: `run.view` then says which.
 * A new run that is refused before it has done anything leaves no trace. Any later fault is a pause.
 */
export async function drive(run: Run, host: Host): Promise<void> {
  if (run.state.status !== 'running') return;

  let driver: Driver | undefined;
  let ending: Pause | 'abort' | undefined;
  try {
    driver = await createDriver(run, host);
    await keepHandEdits(driver);
    await recoverSteps(driver);
    writeGivenScripts(run.directory, host.settings);
    run.append({
      type: 'opened',
      job: host.job,
      settings: host.settings,
      config: host.config,
      origin: host.origin ?? {},
    });
    if (needsAgent(run.programs.main))
      for (const model of await unpricedModels(host.settings)) warnOfUnpriced(run, model);
    ending = (await host.onOpened?.()) ?? (await new Scheduler(driver).run());
  } catch (error) {
    if (error instanceof Refusal && (!driver || run.isUntouched)) return await refuse(run, driver, error);
    ending = { reason: 'fault', note: describeFault(error) };
  } finally {
    driver?.steering.close();
    await driver?.services.stopAll();
  }

  if (ending === 'abort') abort(run, 'An operator aborted the run.');
  else if (ending && run.state.status === 'running') run.pause(ending);
  await driver?.worktrees
    .close()
    .catch((error: Error) => host.onNotice?.(`The worktree could not be tidied: ${error.message}`));
  driver?.children.close();
}

async function createDriver(run: Run, host: Host): Promise<Driver> {
  const { storage, paths } = run;
  storage.repository.pin(join(paths.machine, 'git-configuration.json'), 'content');
  storage.repository.signsOff = host.settings.signOff;
  run.keepOutOfGit();

  // A sandbox can keep children out of these only if they exist.
  for (const name of [STEPS, PATCHES, UNSHARED]) mkdirSync(join(run.directory, name), { recursive: true });
  let agents: AgentForStage | undefined;
  if (run.isUntouched && needsAgent(run.programs.main)) agents = chooseAgents(host.settings, host.env);
  const children = await Children.open(run, host);
  const worktrees = new Worktrees({ run, host, children });

  const guard = new Guard(run, host.settings);
  const basics = {
    run,
    host,
    children,
    worktrees,
    guard,
    instructions: new Instructions(run, host.env),
    agents: () => (agents ??= chooseAgents(host.settings, host.env)),
  };
  const driver: Driver = {
    ...basics,
    plans: new PlanWatch(join(paths.recovery, 'plans.json')),
    gateResults: new GateResults(run),
    gateTraffic: new GateTraffic(),
    services: new Services(run, host, children, worktrees),
    decorator: new Decorator(basics),
    monthlySpend: new MonthlySpend(run, host),
    steering: new Steering(run, host),
  };
  return driver;
}

async function refuse(run: Run, driver: Driver | undefined, refusal: Refusal): Promise<never> {
  if (run.isUntouched) {
    await driver?.worktrees.close();
    await run.discard();
  }
  driver?.children.close();
  throw refusal;
}

function describeFault(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return /ENOSPC|No space left on device/.test(message) ? `The disk is full. Make room on it. (${message})` : message;
}
