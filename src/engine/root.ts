import { posix } from 'node:path';
import { noteEnding } from './producing.js';
import { invoke, outermostScope } from './scope.js';
import type { Root } from './state.js';
import { raiseStop } from './stopping.js';
import type { Behaviour, Turn } from './turn.js';

/** The run as a whole: the entry pattern, then the ticks in the plan's list, the final merge, and the record of its completion. */
export const root: Behaviour<Root> = {
  proceed(turn, { phase, isListSettled }) {
    const { context, draft } = turn;
    const green = draft.failedTasks === 0;
    if (phase === 'tick') return tick(turn);
    if (phase === 'merge' && green) return turn.push({ kind: 'merge', gated: true });
    if (phase !== 'enter') return turn.request({ type: 'complete', green });

    const { parameters, source, base } = draft.started;
    if (context.main.header.ticksPlan && source?.list?.open === 0 && !isListSettled) {
      const note = `${source.list.file} has no open list item: all that it lists is done, so nothing was built. For more work, add an open item and run the plan again. Resume only if the work is not in that list, but in the text around it.`;
      return raiseStop(turn, { kind: 'authored', step: 'read_plan', note }, [
        { kind: 'root', phase, isListSettled: true },
      ]);
    }
    const values = {
      ...parameters,
      ...(source && { [source.parameter]: posix.join(context.orchestration, source.path) }),
    };
    const taskScope = { ...outermostScope(base), attemptStart: turn.thread.head };
    turn.push(invoke(context, 'main', context.main.header.entry, values, taskScope));
    turn.markCheckpoint();
  },

  receive(turn, _frame, event) {
    // A plan that could not be ticked is no reason to hold the work back.
    if (event.type === 'step-ended' && noteEnding(turn, turn.answered!, event))
      turn.replace({ kind: 'root', phase: 'merge' });
  },

  resume(turn, { phase }, { failure }) {
    if (!failure) return turn.replace({ kind: 'root', phase: phase === 'enter' ? 'tick' : 'complete' });
    raiseStop(turn, { kind: 'failure', step: failure.step, note: failure.reason, task: failure.task }, failure.rewind);
  },
};

function tick(turn: Turn): void {
  const { started, failedTasks } = turn.draft;
  if (!turn.context.main.header.ticksPlan || !started.source?.list?.isCommitted || failedTasks > 0)
    return turn.replace({ kind: 'root', phase: 'merge' });

  const context = { directories: [], planDirectories: [], variables: {}, gates: [] };
  const builtin = { name: 'tick', input: posix.join(turn.context.orchestration, started.source.path) } as const;
  turn.request({ type: 'command', step: 'tick_plan', context, run: '', builtin, outputs: [], judges: false });
}
