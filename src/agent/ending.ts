import { type ChildEnding, isSuccess } from '../process/child.js';
import { describeEnding } from '../process/launch.js';
import type { SessionEnding, SessionRequest } from './agent.js';
import type { AgentCli } from './cli.js';
import { type Failure, providerFault } from './fault.js';
import type { Transcript } from './transcript.js';

/** `refusal` is the provider's answer to the session's last request, if the relay saw that fail. */
export function endingOf(
  cli: AgentCli,
  request: SessionRequest,
  transcript: Transcript,
  exit: ChildEnding,
  refusal: Failure | undefined,
): SessionEnding {
  const { finish, stopReason, failure, trouble, underway } = transcript;
  if (finish === 'reported' && !failure) return { kind: 'finished' };
  if (stopReason === 'interrupted' || stopReason === 'over-budget') return { kind: stopReason };
  if (finish === 'apparent' && !failure && !refusal && exit.kind !== 'killed') return { kind: 'finished' };

  const lastWords = failure?.message ?? transcript.lastRemark;
  if (request.conversation && !underway && cli.conversationGone.test(lastWords)) return { kind: 'no-conversation' };

  const error = failure ?? trouble ?? refusal;
  const fault = error && providerFault(cli.name, { ...error, resetsAt: error.resetsAt ?? refusal?.resetsAt });
  if (fault) return fault;

  const reason = `${cli.name} ${whatHappened(transcript, exit)}`;
  // No repair of the project can help a CLI that never reached its model.
  if (!underway)
    return { kind: 'provider-fault', reason: `Before any reply from the model, ${reason}`, transient: false };
  return { kind: 'dead', reason, timedOut: stopReason === 'timed-out' || undefined };
}

function whatHappened({ failure, stopReason, lastRemark }: Transcript, exit: ChildEnding): string {
  if (failure) return `reported an error: ${failure.message}`;
  if (stopReason === 'timed-out') return 'timed out';
  if (stopReason === 'silent') return 'was silent for all of silence-timeout, and was ended';

  const what = isSuccess(exit) ? 'exited without a result' : describeEnding(exit);
  return exit.kind === 'exited' && lastRemark !== '' ? `${what}: ${lastRemark}` : what;
}
