import { join } from 'node:path';
import type { Evidence } from '../../ledger/evidence.js';
import { quoteWord } from '../../pattern/shell.js';
import { counted } from '../../text/format.js';
import type { NextCommand, StopCard } from '../card.js';
import { quoted } from './lines.js';
import { indented, oneLine, paragraphs, type Style, wrapped } from './style.js';

export interface RunPlace {
  readonly id: string;
  /** The orchestration directory, as the reader should type it. */
  readonly directory: string;
}

const PROSE_LINES = 40;

export function cardLines(card: StopCard, place: RunPlace, style: Style): string[] {
  const { paint } = style;
  const status = card.status === 'stopped' ? paint.red('✗ Stopped:') : paint.yellow('‖ Paused:');
  const where = [card.task && `task ${card.task}`, card.step && `step ${card.step}`].filter(Boolean).join(', ');
  const prose = (text?: string): string[] => (text ? noteLines(text, style) : []);

  return paragraphs(
    [paint.bold(`${status} ${oneLine(card.title)}`), ...prose(where && `At ${where}.`).map(paint.dim)],
    prose(card.explanation),
    prose(card.cause),
    ...card.evidence.map((evidence) => evidenceLines(evidence, place, style)),
    [...prose(card.next.advice), ...indented(spell(card.next.command, place.id).map(paint.cyan), '    ')],
  );
}

/** A note that ends in a command to type has that on a line of its own, where wrapping cannot cut it. */
export function noteLines(note: string, { paint, width }: Style): string[] {
  const [, prose = note, command] = /^([^]*:) ((?:git|gantry) [^\n]+)$/.exec(note) ?? [];
  return indented([...wrapped(prose, width - 2), ...(command ? [`  ${paint.cyan(oneLine(command))}`] : [])]);
}

function evidenceLines({ kind, label, text, path }: Evidence, { directory }: RunPlace, style: Style): string[] {
  const heading = indented(wrapped(`${label}:`, style.width - 2).map(style.paint.bold));
  if (kind === 'path') return [...heading, `    ${oneLine(join(directory, text))}`];
  if (kind === 'log') return [...heading, ...quoted(text, style)];

  const lines = wrapped(text, style.width - 4);
  // Without a file to go to, as with what an approval asks about, the card is the only place to read it.
  if (path === undefined || lines.length <= PROSE_LINES) return [...heading, ...quoted(lines.join('\n'), style)];
  const rest = `… ${counted(lines.length - PROSE_LINES, 'more line')} in ${join(directory, path)}`;
  return [...heading, ...quoted([...lines.slice(0, PROSE_LINES), rest].join('\n'), style)];
}

export function spell(command: NextCommand, run: string): string[] {
  if (command.verb === 'approve')
    return command.values.map((value) => `gantry approve ${run} ${quoteWord(oneLine(value))}`);

  const budgets = (command.raise ?? []).map(({ option, to }) => ` --${option} ${to}`);
  return [`gantry resume ${run}${budgets.join('')}${command.withNote ? ' --note "…"' : ''}`];
}
