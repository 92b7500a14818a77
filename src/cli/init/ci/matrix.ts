import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { NotTaken } from './files.js';

export type Cell = Readonly<Record<string, unknown>>;

const cellList = z.array(z.record(z.string(), z.unknown())).default([]);
const matrixSchema = z.object({ include: cellList, exclude: cellList }).catchall(z.array(z.unknown()));

/** GitHub's own limit. */
const MOST_CELLS = 256;
const UNSTABLE =
  /nightly|miri|beta|alpha|canary|\brc|-dev\b|\b(head|tip|next|devel|master|main)\b|pypy|jruby|truffle|\dt$/i;
/** An axis whose values are different work, and not the same work in another setting. */
const DIVIDES_WORK =
  /shard|partition|suite|project|package(?!.?manager)|module|service|workspace|crate|dir|folder|^(app|path|task|command|script|check)s?$/i;

const OTHER_CHECK = /^(lint|style|fmt|format|types|typing|typecheck|mypy|clippy)$/;

/** Every cell, the one to prefer first: stable before experimental, and then the newest version. */
export function cellsOf(matrix: unknown): Cell[] {
  if (matrix === undefined) return [{}];
  const parsed = matrixSchema.safeParse(matrix).data;
  if (!parsed) throw new NotTaken('its matrix is worked out only when it runs');

  const { include, exclude, ...axes } = parsed;
  const agree = (cell: Cell, other: Cell, names: string[]): boolean =>
    names.every((name) => !(name in other) || isDeepStrictEqual(cell[name], other[name]));
  const product = Object.entries(axes).reduce<Cell[]>(
    (cells, [name, values]) =>
      cells.flatMap((cell) => newestFirst(values).map((value) => ({ ...cell, [name]: value }))).slice(0, MOST_CELLS),
    [{}],
  );
  const names = Object.keys(axes);
  const original = names.length > 0 ? product.filter((cell) => !exclude.some((out) => agree(cell, out, names))) : [];

  const extended = original.map((cell) =>
    include.filter((extra) => agree(cell, extra, names)).reduce((sum, extra) => ({ ...sum, ...extra }), cell),
  );
  const added = include.filter((extra) => !original.some((cell) => agree(cell, extra, names)));
  const cells = [...extended, ...added];
  return [...cells.filter(isStable), ...cells.filter((cell) => !isStable(cell))];
}

/** One cell, or one for each project or shard. `directories` are the job's texts that say where a command runs. */
export function cellsToTake(cells: readonly Cell[], directories: readonly string[]): Cell[] {
  const divides = (name: string): boolean =>
    (DIVIDES_WORK.test(name) && !/version/i.test(name)) || directories.some((text) => text.includes(`matrix.${name}`));
  const work = (cell: Cell): string =>
    JSON.stringify(Object.entries(cell).filter(([name, value]) => divides(name) || OTHER_CHECK.test(String(value))));
  return cells.filter((cell, index) => cells.findIndex((other) => work(other) === work(cell)) === index);
}

/** One of `stable` and `nightly`, say, or of an action's inputs. */
export function isStable(values: object): boolean {
  return !Object.values(values).some((value) => typeof value === 'string' && UNSTABLE.test(value));
}

function newestFirst(values: unknown[]): unknown[] {
  const texts = new Map(
    values.map((value) => [value, ['string', 'number'].includes(typeof value) ? String(value) : '']),
  );
  const versions = values.filter((value) => /^v?\d/.test(texts.get(value)!));
  versions.sort((a, b) => texts.get(b)!.localeCompare(texts.get(a)!, 'en', { numeric: true }));
  const stable = values.filter((value) => value === 'stable');
  return [...new Set([...stable, ...versions, ...values])];
}
