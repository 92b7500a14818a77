import { posix } from 'node:path';
import { invoke, outermostScope } from './scope.js';
import type { Root } from './state.js';
import { raiseStop } from './stopping.js';
import type { Behaviour } from './turn.js';

/** The run as a whole: the entry pattern, then the final merge, then the record of its completion. */
export const root: Behaviour<Root> = {
  proceed(turn, { phase }) {
    const { context, draft } = turn;
    const green = draft.failedTasks === 0;
    if (phase === 'merge' && green) return turn.push({ kind: 'merge', gated: true });
    if (phase !== 'enter') return turn.request({ type: 'complete', green });

    const { parameters, source, base } = draft.started;
    const values = {
      ...parameters,
      ...(source && { [source.parameter]: posix.join(context.orchestration, source.path) }),
    };
    const taskScope = { ...outermostScope(base), attemptStart: turn.thread.head };
    turn.push(invoke(context, 'main', context.main.header.entry, values, taskScope));
    turn.markCheckpoint();
  },

  resume(turn, { phase }, { failure }) {
    if (!failure) return turn.replace({ kind: 'root', phase: phase === 'enter' ? 'merge' : 'complete' });
    raiseStop(turn, { kind: 'failure', step: failure.step, note: failure.reason, task: failure.task }, failure.rewind);
  },
};
