import type { MergeDerived, Situation } from '../ledger/thread-events.js';
import { noteEnding } from './producing.js';
import { invoke, outermostScope } from './scope.js';
import type { MergeFrame, MergeAttempt } from './state.js';
import { raiseStop } from './stopping.js';
import type { Behaviour, Turn } from './turn.js';

export const MERGE_GATE = 'merge_gate';

/** The output by which a merge pattern accepts files that equal one side. */
const VERDICT = 'merge_verdict';
const MOST_REPAIRS = 3;

/**
 * Merges a commit in, and lets the merge pattern repair what is wrong with the result. The pattern is never believed:
 * after each repair the situation is derived again. Until none is left, the run branch stays where it was.
 */
export const merge: Behaviour<MergeFrame> = {
  proceed(turn, frame) {
    const { incoming, gated, attempt = { ours: turn.thread.head, repairs: 0, accepted: [] } } = frame;
    const { ours, accepted, derived, gates } = attempt;
    turn.replace({ ...frame, attempt });

    if (!gates) return turn.request({ type: 'derive-merge', ours, incoming, gated, accepted, previous: derived });
    if (!gates[0]) return turn.finish({ outputs: {} });

    const { command, variables: stored = {}, proof } = gates[0];
    const variables = Object.fromEntries(
      Object.entries(stored).map(([name, value]) => [
        name,
        value.replace(/^\$orchestration/, () => turn.context.orchestration),
      ]),
    );
    const context = { directories: [], planDirectories: [], variables, gates: gates.map((gate) => gate.command) };
    const step = proof ? `proof_${proof}` : MERGE_GATE;
    turn.request({ type: 'gate', step, command, context, proof, reuse: false, summarize: false });
  },

  receive(turn, frame, event) {
    const attempt = frame.attempt!;
    if (event.type === 'merge-derived') {
      turn.thread.head = event.commit;
      if (event.situation) repair(turn, frame, event, event.situation);
      else turn.replace({ ...frame, attempt: { ...attempt, derived: event, gates: event.gates } });
    } else if (event.type === 'step-ended' && noteEnding(turn, turn.answered!, event)) {
      if (event.outcome === 'failed') repair(turn, frame, attempt.derived!, 'gate-red', event.reason);
      else turn.replace({ ...frame, attempt: { ...attempt, gates: attempt.gates!.slice(1) } });
    }
  },

  resume(turn, frame, { outputs, failure }) {
    if (failure || outputs[VERDICT]?.value !== 'accepted') return;
    const attempt = frame.attempt!;
    const shown = attempt.derived!.files.flatMap(({ oneSided }) => oneSided ?? []);
    turn.replace({ ...frame, attempt: { ...attempt, accepted: [...attempt.accepted, ...shown] } });
  },
};

function repair(turn: Turn, frame: MergeFrame, derived: MergeDerived, situation: Situation, reason?: string): void {
  const { ours, repairs, accepted } = frame.attempt!;
  const problems = situation === 'gate-red' ? (reason ?? 'The gate is red.') : problemsOf(derived);
  if (repairs === MOST_REPAIRS) {
    const subject = derived.theirs ? `The merge of ${derived.from}` : 'The finished work';
    const note = `${subject} is still not right after ${MOST_REPAIRS} repairs.\n${problems}`;
    return raiseStop(turn, { kind: 'merge', step: turn.thread.lastStep ?? MERGE_GATE, note }, turn.thread.stack);
  }

  const attempt: MergeAttempt = { ours, accepted, derived, repairs: repairs + 1 };
  const supplied = {
    BRANCH: turn.draft.started.branch,
    MERGE_STATE: mergeState(derived, attempt),
    CONFLICT_CONTEXT: repairs === 0 ? problems : `The previous repair was refused, because of this:\n${problems}`,
    FILES: [problems, derived.evidence].filter(Boolean).join('\n\n'),
  };
  turn.replace({ ...frame, attempt });
  turn.push(
    invoke(
      turn.context,
      'merge',
      turn.context.merge.header.entry,
      { situation },
      { ...outermostScope(ours), supplied },
    ),
  );
}

function problemsOf({ files }: MergeDerived): string {
  return files.map(({ path, problem }) => `- ${path}: ${problem}`).join('\n');
}

function mergeState({ from, theirs }: MergeDerived, { ours, repairs }: MergeAttempt): string {
  const state = theirs
    ? `${from} (theirs, ${theirs}) has been merged into the run's work (ours, ${ours}), and the result is checked out.`
    : `There was nothing to merge: the run's finished work (${ours}) is checked out.`;
  return `${state} This is repair ${repairs} of at most ${MOST_REPAIRS}.`;
}
