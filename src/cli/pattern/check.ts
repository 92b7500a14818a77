import { checkProgram, type CheckReport, type Finding } from '../../pattern/check/check.js';
import { FileRefusal } from '../../pattern/toml/problems.js';
import { indented, oneLine, paragraphs, type Style, wrapped } from '../../report/terminal/style.js';
import { counted } from '../../text/format.js';
import type { Context } from '../context.js';
import { EXIT_CODE } from '../exit-code.js';
import { Screen } from '../screen.js';
import { annotate, annotatingRefusals } from './annotations.js';
import { select, type Selection } from './selection.js';

/** Of a longer path, the start and the end are shown. */
const MOST_SHOWN = 24;

export function check(context: Context, selector: string, { json }: { json?: boolean }): void {
  const screen = new Screen(context, 'stdout');
  let selection: Selection;
  try {
    selection = annotatingRefusals(context, () => select(context, selector));
  } catch (error) {
    if (json && error instanceof FileRefusal) screen.printJson({ errors: error.problems });
    throw error;
  }

  const report = checkProgram(selection);
  const { findings, accepted, fewestSessions = null } = report;
  if (json) screen.printJson({ pattern: selection.file.name, findings, accepted, fewest_sessions: fewestSessions });
  else screen.print(describe(selection.file.name, report, screen.style));

  for (const finding of findings) {
    const message = [finding.message, ...pathOf(finding), finding.fix].join('\n');
    annotate(context, finding.kind, [{ ...finding, message }]);
  }
  if (findings.length > 0) context.setExitCode(EXIT_CODE.stopped);
}

function describe(name: string, { findings, accepted, fewestSessions }: CheckReport, style: Style): string[] {
  const { paint, width } = style;
  const prose = (...texts: string[]): string[] => indented(texts.flatMap((text) => wrapped(text, width - 2)));

  const blocks = findings.map((finding) => [
    `${oneLine(finding.file)}:${finding.line}: ${paint.red(finding.kind)}`,
    ...prose(finding.message, ...pathOf(finding), `Fix: ${finding.fix}`),
  ]);
  const [first] = findings;
  const howToAccept = first && [
    'If a finding is intended, accept it in the file:',
    ...indented(['[[header.accept]]', `finding = "${first.kind}"`, `at = "${first.at}"`, 'reason = "…"']),
  ];
  const cost =
    fewestSessions === undefined
      ? 'No path completes.'
      : `The cheapest path to completion takes ${counted(fewestSessions, 'session')}.`;

  return paragraphs(
    ...blocks,
    accepted.flatMap(({ kind, at, reason }) => [paint.dim(`Accepted: ${kind} at ${at}`), ...prose(reason)]),
    howToAccept ?? [],
    wrapped(`${name}: ${findings.length === 0 ? 'no findings' : counted(findings.length, 'finding')}. ${cost}`, width),
  );
}

function pathOf({ path }: Finding): string[] {
  const shown = path.length > MOST_SHOWN ? [...path.slice(0, 4), '…', ...path.slice(4 - MOST_SHOWN)] : path;
  return shown.length === 0 ? [] : [`Path: ${shown.join(' > ')}`];
}
