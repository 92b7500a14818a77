import { existsSync } from 'node:fs';
import { readText } from '../../catalog/files.js';
import { scenariosBeside } from '../../catalog/tiers.js';
import { readScenarios } from '../../engine/simulate/scenario.js';
import { type Branch, runScenarios, type ScenarioResult, type SuiteResult } from '../../engine/simulate/suite.js';
import { Refusal } from '../../pattern/refusal.js';
import { indented, oneLine, paragraphs, type Style, wrapped } from '../../report/terminal/style.js';
import { counted } from '../../text/format.js';
import type { Context } from '../context.js';
import { EXIT_CODE } from '../exit-code.js';
import { Screen } from '../screen.js';
import { annotate, annotatingRefusals } from './annotations.js';
import { select, type Selection } from './selection.js';

export interface TestOptions {
  readonly json?: boolean;
  readonly verbose?: boolean;
  readonly allBranches?: boolean;
}

const MOST_STEPS_SHOWN = 60;

export function test(context: Context, selector: string, options: TestOptions): void {
  const result = annotatingRefusals(context, () =>
    runSuite(select(context, selector.replace(/\.test(?=\.toml$)/i, ''))),
  );
  const { scenarios, branches } = result;
  const failed = scenarios.filter(({ failures }) => failures.length > 0);
  const untaken = branches.filter(({ isTaken }) => !isTaken);

  const screen = new Screen(context, 'stdout');
  if (options.json) {
    screen.printJson({
      scenarios,
      branches: branches.length,
      untaken: untaken.map(({ isTaken, ...branch }) => branch),
    });
  } else {
    screen.print(describe(result, options, screen.style));
  }

  const missed = options.allBranches ? untaken : [];
  annotate(
    context,
    'Scenario failed',
    failed.map((one) => ({ ...one, message: [one.name, ...one.failures].join('\n') })),
  );
  annotate(
    context,
    'Branch not taken',
    missed.map((one) => ({ ...one, message: one.description })),
  );
  if (failed.length + missed.length > 0) context.setExitCode(EXIT_CODE.stopped);
}

function runSuite(selection: Selection): SuiteResult {
  const { catalog, file, program } = selection;
  const label = scenariosBeside(file.label);
  const text = readText(scenariosBeside(file.path), label);
  if (text === undefined) {
    throw new Refusal(
      `${file.label} has no scenarios. Write them in ${label}, beginning with:\n\n[[scenario]]\nname = "all goes well"\nends = "complete"`,
    );
  }

  const { scenarios, branches } = runScenarios(selection, readScenarios(text, label, program));
  // An included file that has scenarios of its own answers for its own branches.
  const tested = catalog.patterns.filter(({ path }) => path !== file.path && existsSync(scenariosBeside(path)));
  const elsewhere = new Set(tested.map(({ label }) => label));
  return { scenarios, branches: branches.filter((branch) => !elsewhere.has(branch.file)) };
}

function describe({ scenarios, branches }: SuiteResult, { verbose }: TestOptions, style: Style): string[] {
  const passed = scenarios.filter(({ failures }) => failures.length === 0).length;
  const untaken = branches.filter(({ isTaken }) => !isTaken);
  const coverage = `Branches taken: ${branches.length - untaken.length} of ${branches.length}.`;

  return paragraphs(
    scenarios.flatMap((scenario) => describeScenario(scenario, verbose ?? false, style)),
    untaken.length === 0 ? [] : ['No scenario takes:', ...indented(untaken.map(describeBranch))],
    [`${passed} of ${counted(scenarios.length, 'scenario')} passed. ${coverage}`],
  );
}

function describeScenario(scenario: ScenarioResult, verbose: boolean, { paint, width }: Style): string[] {
  const { name, file, line, failures, steps, sessions, ending } = scenario;
  const shown = steps.length > MOST_STEPS_SHOWN ? [...steps.slice(0, MOST_STEPS_SHOWN), '…'] : steps;
  const ran = `Ran: ${shown.join(', ') || 'nothing'} (${counted(sessions, 'session')}, ${ending})`;
  const prose = (...texts: string[]): string[] =>
    indented(
      texts.flatMap((text) => wrapped(text, width - 6)),
      ' '.repeat(6),
    );

  if (failures.length === 0) return [`${paint.green('ok')}    ${oneLine(name)}`, ...(verbose ? prose(ran) : [])];
  return [`${paint.red('FAIL')}  ${oneLine(name)}`, ...prose(`${file}:${line}`, ...failures, ran)];
}

function describeBranch({ file, line, description }: Branch): string {
  return oneLine(`${file}:${line}: ${description}`);
}
