import { entryParameters, planSourceOf } from '../../pattern/graph.js';
import type { Parameter, Program } from '../../pattern/program.js';
import { indented, oneLine, paragraphs, wrapped } from '../../report/terminal/style.js';
import { headerJson } from './list.js';
import type { Selection } from './selection.js';

const WIDTH = 80;

/** What `gantry --pattern NAME --help` prints: enough to run the pattern without reading it. */
export function patternHelp({ program }: Selection, selector: string): string {
  const { title, description, whenToUse, notFor, profile, runnable } = program.header;
  const parameters = entryParameters(program);
  const needed = parameters.filter((parameter) => parameter.default === undefined);
  const prose = (text: string | undefined, lead = ''): string[] => (text ? wrapped(lead + oneLine(text), WIDTH) : []);
  const command = (words: readonly string[]): string => oneLine(['gantry --pattern', selector, ...words].join(' '));
  const example = needed.map(({ name, example = `<${name}>`, declaredPlanSource }) => {
    const word = /\s/.test(example) ? JSON.stringify(example) : example;
    return declaredPlanSource ? word : `--param ${name} ${word}`;
  });

  const lines = paragraphs(
    [`Usage: ${command([...needed.map(({ name }) => `<${name}>`), '[--param NAME VALUE]... [options]'])}`],
    prose([title && `${title}.`, description].filter(Boolean).join(' ')),
    [
      ...prose(whenToUse, 'Use it for: '),
      ...prose(notFor, 'Not for: '),
      ...prose(profile && `cost ${profile.cost}, speed ${profile.speed}, rigor ${profile.rigor}`, 'Profile: '),
    ],
    parameters.length > 0
      ? ['Parameters:', ...indented(parameters.flatMap(describeParameter))]
      : ['It takes no parameters.'],
    runnable ? ['Example:', ...indented([command(example)])] : ['It works only inside another pattern.'],
    [oneLine(`To see its steps: gantry pattern show ${selector}`), 'For the options of every run: gantry --help'],
  );
  return `${lines.join('\n')}\n`;
}

function describeParameter({ name, default: fallback, description, ask }: Parameter): string[] {
  const value = fallback === undefined ? 'required' : `default: ${oneLine(fallback) || 'none'}`;
  const about = description ?? ask;
  return [`${name} (${value})`, ...indented(about ? wrapped(oneLine(about), WIDTH - 6) : [], '    ')];
}

/** A pattern as it was loaded, with its includes and defaults.  */
export function patternJson({ program, file }: Selection): object {
  return {
    name: program.name,
    tier: file.tier ?? null,
    file: file.label,
    ...headerJson(program.header),
    entry: program.header.entry,
    on_stop: program.header.onStop ?? null,
    plan_source: planSourceOf(program)?.name ?? null,
    parameters: entryParameters(program).map(inSnakeCase),
    patterns: patternsJson(program),
  };
}

function patternsJson({ patterns }: Program): object {
  const entries = Object.values(patterns).map(({ name, parameters, steps }) => [
    name,
    { parameters: parameters.map(inSnakeCase), steps: steps.map(inSnakeCase) },
  ]);
  return Object.fromEntries(entries) as object;
}

/** Only the outermost keys are ours. Those within are the user's own names. */
function inSnakeCase(part: object): object {
  const spelt = (key: string): string => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return Object.fromEntries(Object.entries(part).map(([key, value]) => [spelt(key), value]));
}
