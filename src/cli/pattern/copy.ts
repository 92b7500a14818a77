import { basename, relative, resolve } from 'node:path';
import {
  describeSource,
  type Files,
  type PatternOrigin,
  own,
  patternPath,
  readOwned,
  SHIPPED_VERSION,
  type Source,
} from '../../catalog/upstream/origin.js';
import { type Home, isRemote } from '../../catalog/upstream/pattern-source.js';
import { loadWith, resolved, take } from '../../catalog/upstream/take.js';
import { gateTemplates } from '../../pattern/gate-commands.js';
import { stepsOf } from '../../pattern/graph.js';
import type { Program } from '../../pattern/program.js';
import { wholeReference } from '../../pattern/reference.js';
import { Refusal } from '../../pattern/refusal.js';
import { withoutExtension } from '../../pattern/schema/words.js';
import { indented, paragraphs, printable } from '../../report/terminal/style.js';
import type { Context } from '../context.js';
import { Screen } from '../screen.js';
import { homeOf } from './selection.js';

export interface CopyOptions {
  readonly as?: string;
  readonly write?: boolean;
}

export async function fork(context: Context, selector: string, options: CopyOptions): Promise<void> {
  const home = homeOf(context);
  const { name: pattern, tier, label } = home.catalog.find(selector, context.cwd);
  if (tier === undefined)
    throw new Refusal(`${label} is in no tier. Copy it to .gantry/patterns/ yourself, or fork by name.`);

  const origin = await copyOf({ tier }, pattern, options, home);
  own(home.root, origin.base, origin);

  const use =
    origin.name === pattern ? `It now stands in for "${pattern}" here.` : `Run it with --pattern ${origin.name}.`;
  new Screen(context, 'stdout').print([
    `Forked "${pattern}" from the ${tier} tier:`,
    ...indented(describeFiles(origin.base, home)),
    `${use} Commit .gantry/patterns/ to share it.`,
  ]);
}

export async function add(context: Context, address: string, name: string, options: CopyOptions): Promise<void> {
  const home = homeOf(context);
  const origin = await copyOf(sourceAt(address, context.cwd, home.root), withoutExtension(name), options, home);
  const { program } = loadWith(origin.base, origin.name, home);
  const { merge, cliFlags } = program.header;
  const programs =
    patternPath(merge) in origin.base ? [program, loadWith(origin.base, merge, home).program] : [program];
  const commands = programs.flatMap(describeCommands);

  const screen = new Screen(context, 'stdout');
  const preview = paragraphs(
    [
      `"${origin.pattern}" from ${describeSource(origin.source)} brings:`,
      ...indented(describeFiles(origin.base, home)),
    ],
    cliFlags.map(({ flag }) => `It claims the flag --${flag}.`),
    commands.length === 0
      ? ['It runs no commands of its own.']
      : ['It would run these commands:', ...indented(commands)],
  );
  screen.print([...preview.map(printable), '']);

  if (options.write) own(home.root, origin.base, origin);
  screen.print([
    options.write ? `Added. Run it with --pattern ${origin.name}.` : 'Nothing was written. To take it, add --write.',
  ]);
}

/** Takes the files, and makes sure that they load and replace nothing. */
async function copyOf(source: Source, pattern: string, options: CopyOptions, home: Home): Promise<PatternOrigin> {
  const name = withoutExtension(options.as ?? pattern);
  if (options.as !== undefined && (name !== basename(name) || !/^[\p{L}\p{N}][\p{L}\p{N} _-]*$/u.test(name))) {
    throw new Refusal(`--as takes a name of letters, digits and dashes, such as "my-${basename(pattern)}".`);
  }

  const origin = { name, source, pattern, base: {}, version: SHIPPED_VERSION };
  const files = await take(origin, home);
  for (const path of Object.keys(files)) {
    if (readOwned(home.root, path) === undefined) continue;
    const fix =
      path === patternPath(name)
        ? 'Choose another name with --as, or run: gantry pattern update'
        : 'Move it away first.';
    throw new Refusal(`.gantry/${path} is there already. ${fix}`);
  }
  if (!('tier' in source)) loadWith(files, name, home);
  return { ...origin, base: files };
}

function sourceAt(address: string, cwd: string, root: string): Source {
  if (/^https?:\/\/[^/]*@/i.test(address)) {
    throw new Refusal(
      'The address holds a user name or token, and would be recorded. Use a git credential helper, or SSH.',
    );
  }
  const recorded = isRemote(address) ? address : `./${relative(root, resolve(cwd, address))}`.replace('./../', '../');
  return /\.json$/i.test(address) ? { index: recorded } : { git: recorded };
}

function describeFiles(files: Files, home: Home): string[] {
  return Object.keys(files).map((path) => {
    const shadowed = resolved(path, home);
    return `.gantry/${path}${shadowed ? ` (overrides the ${shadowed.tier} one, for every pattern here)` : ''}`;
  });
}

function describeCommands(program: Program): string[] {
  const scripts = stepsOf(program).flatMap((step): [string, string][] => {
    if (step.type === 'gate') return [[`gate ${step.name}`, step.command]];
    if (step.type === 'command') return [[`command ${step.name}`, step.run]];
    return step.type === 'service' ? [[`service ${step.name}`, [step.run, step.ready ?? []].flat().join('\n')]] : [];
  });
  const shown = new Set(scripts.map(([, script]) => script));
  const passed = gateTemplates(program).filter((command) => !shown.has(command) && !wholeReference(command));

  return [...scripts, ...passed.map((command) => ['passed to a gate', command] as const)].flatMap(([title, script]) => [
    `${title}:`,
    ...indented(visibly(script).trim().split('\n'), '    '),
  ]);
}

/** What a terminal would hide or obey is spelled out, so that the reader sees all that the shell would. */
export function visibly(text: string): string {
  return text.replace(/[^\P{C}\n\t]/gu, (character) => `\\u{${character.codePointAt(0)!.toString(16)}}`);
}
