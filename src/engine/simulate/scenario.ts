import * as z from 'zod';
import type { Program } from '../../pattern/program.js';
import { TomlDocument } from '../../pattern/toml/document.js';
import { FileRefusal, type Position, type Problem } from '../../pattern/toml/problems.js';
import { checkNames } from './scenario-names.js';
import { type Expectation, scenario, script, type Script } from './script.js';

const file = z.strictObject({
  defaults: script.prefault({}),
  scenario: z.array(scenario, 'must be a list: write [[scenario]], with two brackets.').min(1),
});

export type Scenario = Script & Expectation & Position;

/** The scenarios of a `<name>.test.toml`, each laid over the file's defaults. Refuses any name that the program lacks. */
export function readScenarios(text: string, label: string, program: Program): Scenario[] {
  const document = new TomlDocument(text, label);
  const { defaults, scenario: scenarios } = document.read(file);

  const problems: Problem[] = [];
  const parts = [
    [defaults, ['defaults']] as const,
    ...scenarios.map((one, index) => [one, ['scenario', index]] as const),
  ];
  for (const [part, base] of parts) {
    checkNames(program, part, (path, message) =>
      problems.push({ ...document.positionOf([...base, ...path]), message }),
    );
  }
  if (problems.length > 0) throw new FileRefusal(problems);

  return scenarios.map((own, index) => ({
    ...own,
    ...document.positionOf(['scenario', index]),
    parameters: { ...defaults.parameters, ...own.parameters },
    supplied: own.supplied ?? defaults.supplied,
    outcomes: { ...defaults.outcomes, ...own.outcomes },
    outputs: { ...defaults.outputs, ...own.outputs },
    tasks: { ...defaults.tasks, ...own.tasks },
  }));
}
