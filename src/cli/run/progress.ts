import { createLogUpdate } from 'log-update';
import type { Entry } from '../../ledger/events.js';
import type { RunView } from '../../ledger/run-view.js';
import { notice, noticeLines, progressLines, quoted } from '../../report/terminal/lines.js';
import { liveTree } from '../../report/terminal/tree.js';
import type { Screen } from '../screen.js';

/** Follows a run while this process advances it. */
export interface Progress {
  readonly entry: (entry: Entry) => void;
  readonly output: (key: string, line: string) => void;
  readonly notice: (text: string) => void;
  readonly close: () => void;
}

const FRAME_MS = 120;
const SPINNER = '◐◓◑◒';
const USUAL_ROWS = 24;
const TALLEST = 40;
const ACTIVITY_CHARS = 200;
/** A pipe that is read slowly would otherwise hold all that a noisy gate prints in memory. */
const BACKLOG_BYTES = 1024 * 1024;

export function followRun(view: RunView, screen: Screen, { verbose }: { verbose: boolean }): Progress {
  return screen.isTerminal && !verbose ? asLiveTree(view, screen) : asLines(view, screen, { verbose });
}

function asLines(view: RunView, screen: Screen, { verbose }: { verbose: boolean }): Progress {
  const { style } = screen;
  return {
    entry: (entry) => screen.print(progressLines(view, entry, style)),
    output(_key, line) {
      if (verbose && screen.stream.writableLength < BACKLOG_BYTES) screen.print(quoted(line, style));
    },
    notice: (text) => screen.print([notice(text, style)]),
    close: () => screen.print(['']),
  };
}

/** Only the timer draws, so an event costs the same however long the run, and a burst of them costs one frame. */
function asLiveTree(view: RunView, screen: Screen): Progress {
  const redraw = createLogUpdate(screen.stream);
  const activity = new Map<string, string>();
  let frame = 0;

  const timer = setInterval(() => {
    const live = { now: new Date().toISOString(), spinner: SPINNER[frame++ % SPINNER.length], activity };
    const height = Math.min((screen.stream.rows || USUAL_ROWS) - 2, TALLEST);
    redraw(liveTree(view, screen.style, live, height).join('\n'));
  }, FRAME_MS);

  const printAbove = (lines: string[]): void => {
    if (lines.length === 0) return;
    redraw.clear();
    screen.print(lines);
  };

  return {
    entry(entry) {
      if ('key' in entry) activity.delete(entry.key);
      printAbove(noticeLines(entry, screen.style));
    },
    output(key, line) {
      const start = line.slice(0, ACTIVITY_CHARS);
      if (start.trim() !== '') activity.set(key, start);
    },
    notice: (text) => printAbove([notice(text, screen.style)]),
    close() {
      clearInterval(timer);
      redraw.clear();
      redraw.done();
    },
  };
}
