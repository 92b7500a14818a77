import { describeSource, own, ownedPatterns, readOrigin } from '../../catalog/upstream/origin.js';
import { type Change, planUpdate, type Update } from '../../catalog/upstream/update.js';
import { Refusal } from '../../pattern/refusal.js';
import { suggest } from '../../pattern/spelling.js';
import { indented, paragraphs, type Style } from '../../report/terminal/style.js';
import { counted } from '../../text/format.js';
import type { Context } from '../context.js';
import { Screen } from '../screen.js';
import { visibly } from './copy.js';
import { homeOf } from './selection.js';

export interface UpdateOptions {
  readonly allow?: readonly string[];
  readonly write?: boolean;
}

const FATES: Readonly<Record<Change['fate'], string>> = {
  taken: 'take',
  yours: 'not taken: your edit of these lines stays',
  held: 'held',
};

export async function update(context: Context, names: readonly string[], options: UpdateOptions): Promise<void> {
  const { allow = [], write = false } = options;
  const home = homeOf(context);
  const screen = new Screen(context, 'stdout');
  const owned = ownedPatterns(home.root);

  const stranger = names.find((name) => !owned.includes(name));
  if (stranger !== undefined) {
    throw new Refusal(`"${stranger}" did not come from "pattern fork" or "pattern add".${suggest(stranger, owned)}`);
  }
  if (owned.length === 0) return screen.print(['No pattern here came from "pattern fork" or "pattern add".']);

  const updates: Update[] = [];
  for (const name of names.length > 0 ? names : owned)
    updates.push(await planUpdate(readOrigin(home.root, name), allow, home));

  const loosened = updates.flatMap(({ loosenings }) => loosenings.map(({ name }) => name));
  const idle = allow.find((name) => !loosened.includes(name));
  if (idle !== undefined)
    throw new Refusal(`--allow ${idle}: no change loosens a brake of that name.${suggest(idle, loosened)}`);

  if (write) for (const { files, origin } of updates) own(home.root, files, origin);
  const isPending = !write && updates.some(({ changes }) => changes.some(({ fate }) => fate !== 'held'));
  screen.print(
    paragraphs(
      ...updates.flatMap((one) => describe(one, allow, write, screen.style)),
      isPending ? ['Nothing was written. To apply this, add --write.'] : [],
    ),
  );
}

function describe(update: Update, allowed: readonly string[], write: boolean, style: Style): string[][] {
  const { origin, changes, loosenings, problem } = update;
  const title = visibly(`${origin.name} (from ${describeSource(origin.source)})`);
  if (changes.length === 0) return [[`${title} is up to date.`]];

  const count = (fate: Change['fate']): number => changes.filter((change) => change.fate === fate).length;
  const held = [...new Set(loosenings.map(({ name }) => name))].filter((name) => !allowed.includes(name));
  const brakes = new Set(
    loosenings.map(({ name, reason }) => visibly(`${name}: ${reason}${held.includes(name) ? '' : ' (allowed)'}`)),
  );

  return [
    [style.paint.bold(`${title}: ${counted(changes.length, 'change')} upstream`)],
    brakes.size === 0 ? [] : ['These may loosen a brake:', ...indented([...brakes])],
    problem === undefined
      ? []
      : ['With your edits, the whole update would not load:', ...indented(visibly(problem).split('\n'))],
    ...changes.map((change) => describeChange(change, style)),
    [
      `${count('taken')} ${write ? 'taken' : 'to take'}, ${count('held')} held, ${count('yours')} set aside for your edits.`,
      ...(held.length === 0 ? [] : [`To take what is held, add: ${held.map((name) => `--allow ${name}`).join(' ')}`]),
    ],
  ];
}

function describeChange({ path, start, removed, added, fate }: Change, { paint }: Style): string[] {
  return [
    visibly(`.gantry/${path}, near line ${start + 1}: ${FATES[fate]}`),
    ...indented([
      ...removed.map((line) => paint.red(`- ${visibly(line)}`)),
      ...added.map((line) => paint.green(`+ ${visibly(line)}`)),
    ]),
  ];
}
